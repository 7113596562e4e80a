from . import datasets as datasets
from .calibration import calibrate as calibrate
from .contrasts import contrast as contrast
from .distillation import distil as distil
from .enrichment import enrich as enrich
from .evaluation import evaluate as evaluate
from .files import read as read, write as write
from .groups import compare as compare, summarise as summarise
from .models import list_models as list_models, load_model as load_model
from .reports import make_report as make_report
from .reruns import rerun as rerun
from .scaling import (
    fit_scale as fit_scale,
    load_scale as load_scale,
    methods as methods,
    place as place,
    scale as scale,
)
from .scoring import explain as explain, score as score, score_files as score_files
from .sweeps import sensitivity as sensitivity, sweep as sweep
from .topics import code_topics as code_topics
from .training import train as train, train_multilingual as train_multilingual
from .validation import validate as validate
from .words import (
    apply_dictionary as apply_dictionary,
    collocations as collocations,
    count_words as count_words,
    keyness as keyness,
    kwic as kwic,
    top_words as top_words,
)
