"""All settings, in one flat namespace. Code takes the narrowest group that it needs."""

from config.settings.connection import ConnectionSettings
from config.settings.downloads import DownloadSettings
from config.settings.inputs import InputSettings
from config.settings.logs import LogSettings
from config.settings.posting import PostingSettings
from config.settings.ranking import RankingSettings
from config.settings.simulation import SimulationSettings
from config.settings.store import StoreSettings


class Settings(
    StoreSettings,
    PostingSettings,
    RankingSettings,
    SimulationSettings,
    LogSettings,
    DownloadSettings,
    InputSettings,
    ConnectionSettings,
):
    """Built by `config.settings.loading.load_settings`."""
