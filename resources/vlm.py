from resources.settings import SettingsResource


class VlmResource(SettingsResource["VlmResource"]):
    """The vision-language model: on `servers`, or with `serve` on vLLM on each free GPU of the run's machine.

    Its key is no setting. It comes from the variable PAGEMEND_API_KEY.
    """

    names = ("servers", "model", "profile", "serve", "concurrency", "outage_seconds")
