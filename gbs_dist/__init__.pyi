from .api.folders import plan as plan
from .api.jobs import run as run
from .api.problems import analyze as analyze
from .api.problems import noisy as noisy
from .api.remote import JobStatus as JobStatus
from .api.remote import RemoteJob as RemoteJob
from .api.remote import submit as submit
from .bounds import Bounds as Bounds
from .errors import InputError as InputError
from .errors import Interrupted as Interrupted
from .errors import WorkerError as WorkerError
from .output.folder import JobResult as JobResult
from .problem import Problem as Problem
from .result import Result as Result
from .sources.source import families as families
from .sources.tables import Reading as Reading
from .verify.files import verify_results as verify_results
from .verify.results import Verification as Verification

__version__: str
