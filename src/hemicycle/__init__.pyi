from . import datasets as datasets
from .api import (
    calibrate as calibrate,
    code_topics as code_topics,
    compare as compare,
    contrast as contrast,
    enrich as enrich,
    evaluate as evaluate,
    explain as explain,
    fit_scale as fit_scale,
    list_models as list_models,
    load_model as load_model,
    load_scale as load_scale,
    make_report as make_report,
    methods as methods,
    place as place,
    read as read,
    rerun as rerun,
    scale as scale,
    score as score,
    score_files as score_files,
    sensitivity as sensitivity,
    summarise as summarise,
    sweep as sweep,
    train as train,
    train_multilingual as train_multilingual,
    write as write,
)
from .errors import (
    HemicycleError as HemicycleError,
    HemicycleWarning as HemicycleWarning,
    IncompleteWarning as IncompleteWarning,
)
from .web.server import serve as serve
