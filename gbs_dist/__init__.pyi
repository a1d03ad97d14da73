from .api.folders import plan as plan
from .api.jobs import run as run
from .api.problems import analyze as analyze
from .api.problems import noisy as noisy
from .api.remote import JobStatus as JobStatus
from .api.remote import RemoteJob as RemoteJob
from .api.remote import submit as submit
from .api.reports import load as load
from .api.reports import report as report
from .api.trees import tree as tree
from .bounds import Bounds as Bounds
from .decision_tree import DecisionTree as DecisionTree
from .decision_tree import Session as Session
from .errors import InputError as InputError
from .errors import Interrupted as Interrupted
from .errors import WorkerError as WorkerError
from .output.folder import JobResult as JobResult
from .output.trees import draw as draw
from .problem import Problem as Problem
from .result import Result as Result
from .sources.reading import Reading as Reading
from .sources.source import families as families
from .verify.files import verify_results as verify_results
from .verify.report import Verification as Verification

__version__: str
