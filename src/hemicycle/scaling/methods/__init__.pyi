from .ask_and_average import AskAndAverage as AskAndAverage
from .ca import CorrespondenceAnalysis as CorrespondenceAnalysis
from .cgcot import GuidedComparisons as GuidedComparisons
from .cptm import CrossPerspectiveTopics as CrossPerspectiveTopics
from .lamp import LanguageModelPairs as LanguageModelPairs
from .lss import LatentSemanticScaling as LatentSemanticScaling
from .party_embeddings import PartyEmbeddings as PartyEmbeddings
from .poisson_rr import PoissonReducedRank as PoissonReducedRank
from .registry import METHODS as METHODS, method_named as method_named
from .score import ModelScore as ModelScore
from .semantic_scaling import SemanticScaling as SemanticScaling
from .semscale import SemScale as SemScale, SemScore as SemScore
from .summarise_and_score import SummariseAndScore as SummariseAndScore
from .tbip import TextBasedIdealPoints as TextBasedIdealPoints
from .tv_tbip import TimeVaryingIdealPoints as TimeVaryingIdealPoints
from .wordfish import Wordfish as Wordfish
from .wordscores import Wordscores as Wordscores
from .wordshoal import Wordshoal as Wordshoal
