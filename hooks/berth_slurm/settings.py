"""The settings in berth.conf."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    url: str
    token_file: str
    timeout_seconds: float
    log_file: str
    slurm_bin: str
    slurm_conf: str

    @staticmethod
    def read(path: Path) -> Settings:
        values: dict[str, str] = {}
        for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
            key, _, value = line.partition("#")[0].partition("=")
            values[key.strip().upper()] = value.strip()
        if not values.get("BERTH_URL"):
            raise ValueError(f"{path} does not set BERTH_URL")
        return Settings(
            url=values["BERTH_URL"].rstrip("/"),
            token_file=values.get("BERTH_TOKEN_FILE", ""),
            timeout_seconds=float(values.get("BERTH_TIMEOUT_SECONDS") or 1),
            log_file=values.get("BERTH_LOG_FILE", ""),
            slurm_bin=values.get("SLURM_BIN", ""),
            slurm_conf=values.get("SLURM_CONF") or str(path.with_name("slurm.conf")),
        )
