"""The flags that change what a workspace remembers."""

import argparse

SHORTHANDS = ("servers", "model", "profile", "route", "serve")


def add_setting_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings, which the workspace remembers")
    group.add_argument(
        "--server",
        dest="servers",
        action="append",
        metavar="URL",
        help="an OpenAI-compatible base URL ending in /v1; repeat it for several. Key: PAGEMEND_API_KEY",
    )
    group.add_argument(
        "--model", metavar="NAME", help="the model to ask for or serve (default: the server's)"
    )
    group.add_argument(
        "--profile", metavar="NAME", help="a model profile or its TOML file (default: by model)"
    )
    group.add_argument(
        "--route",
        choices=["auto", "vlm", "mineru", "reader"],
        help="auto (default): only hard pages go to the VLM; vlm: all do; reader: none does; "
        "mineru: hard pages go to a MinerU model tier first",
    )
    group.add_argument(
        "--serve",
        action=argparse.BooleanOptionalAction,
        help="start vLLM on this machine (default: yes, given NVIDIA GPUs and the gpu extra)",
    )
    group.add_argument(
        "--set",
        dest="changes",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other setting, such as keep_furniture=true; NAME= restores the default",
    )
