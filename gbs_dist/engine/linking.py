"""A numba pipeline for functions that only kernels call.

numba optimises every function, with all its callees, and turns it into machine code. It then does
both again in each caller. Leaving that to the kernel alone halves the time to compile.
"""

from copy import copy
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0  # Python never calls it

    @property
    def codegen(self) -> Any:
        codegen = copy(self._codegen)
        codegen.set_env = lambda *_: None  # which would write into its machine code's memory
        return codegen


class LinkedOnly(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
