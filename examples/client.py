"""Asks Abiline for something, shows the proposed change, and applies it if you agree.

Set ABILINE_TOKEN to the token that `abiline demo` prints.
"""

import argparse
import json
import os
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def post(route: str, body: object) -> Any:
    server = os.environ.get("ABILINE_URL", "http://127.0.0.1:8470")
    url = f"{server}/api/{os.environ.get('ABILINE_DB', 'demo')}/ai/{route}"
    headers = {"Authorization": f"Bearer {os.environ['ABILINE_TOKEN']}", "Content-Type": "application/json"}
    try:
        with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
            return json.load(response)
    except HTTPError as error:
        sys.exit(json.load(error)["statusMessage"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("--yes", action="store_true", help="apply without asking")
    arguments = parser.parse_args()

    reply = post("chat", {"messages": [{"role": "user", "content": arguments.text}]})
    print(reply["message"])
    if "proposal" not in reply:
        return
    for operation in reply["proposal"]["operations"]:
        for change in operation["changes"]:
            print(f"  {change['property']}: {change['before']} -> {change['after']}")
    if arguments.yes or input("Apply? [y/N] ").strip().lower() == "y":
        outcome = post("execute", reply["proposal"])
        print(f"Applied {len(outcome['results'])}")
        if "error" in outcome:
            sys.exit(outcome["error"]["statusMessage"])


if __name__ == "__main__":
    main()
