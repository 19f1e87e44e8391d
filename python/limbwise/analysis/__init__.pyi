from .pipeline import Job as Job
from .pipeline import Result as Result
from .pipeline import analyze as analyze
