from resources.settings import SettingsResource


class MineruResource(SettingsResource["MineruResource"]):
    """MinerU, which repairs failed pages. Its workers start when a page first needs them."""

    names = ("mineru_tier",)
