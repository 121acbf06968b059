import sys
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser
from contextlib import suppress
from dataclasses import fields

from dcr.simulator import Conduct, Simulator


def main() -> None:
    parser = ArgumentParser(
        "python -m dcr.simulator",
        description="Plays the vendor, on this machine only. Its verdicts are made up.",
        formatter_class=ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--port", type=int, default=8100, help="0 takes any that is free")
    parser.add_argument("--token", default="", help="a bearer token to insist on")
    for each in fields(Conduct):
        parser.add_argument(f"--{each.name}", type=type(each.default), default=each.default, help=each.metadata["help"])
    given = vars(parser.parse_args())
    port, token = given.pop("port"), given.pop("token")
    try:
        simulator = Simulator(Conduct(**given), port=port, token=token)
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {port} cannot be used: {error}")
    print(f"The vendor's simulator is at {simulator.url}", flush=True)
    with suppress(KeyboardInterrupt):
        simulator.serve_forever()


if __name__ == "__main__":
    main()
