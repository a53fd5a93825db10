"""The IDs that two CSV files have in common, written out at both parties."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from spu import psi

from .machine import connect


def intersect(files: list[str], column: str) -> int:
    """How many there are."""

    def play(party: int) -> int:
        config = psi.PsiExecuteConfig(
            psi.PsiProtocolConfig(psi.PsiProtocol.PROTOCOL_RR22, broadcast_result=True),
            psi.InputParams(path=files[party], selected_keys=[column], keys_unique=True),
            psi.OutputParams(path=str(Path(f"common{party}.csv").absolute())),
        )
        return psi.psi_execute(config, connect([["", ""]] * 2, party)).intersection_count

    with ThreadPoolExecutor(2) as threads:
        return min(threads.map(play, (0, 1)))
