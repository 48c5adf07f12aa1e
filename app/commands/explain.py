"""Say why a kernel is slow, and simulate what each change would gain.

It prints the summary, the critical path by cause, the hottest lines, and advice. Each gain comes from timing a changed
copy of the recorded program, or from running the kernel with other parameters.

examples:
  ascendsim explain add -p buffers=1 --block-dim 8
  ascendsim explain launch.yaml --json
"""

import argparse

from ascendsim.commands import FAILED, FINE, options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser)
    options.add_out(parser, "what `run --out` saves, with the advice in the report,")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ascendsim.explain import explain_target

    options.check_out(args.out)
    with output.diverted(args.json):
        outcome, explanations = explain_target(
            options.target(args), options.parameters(args), options.run_options(args)
        )
        print(outcome.printed, end="")
    if not args.json:
        print(outcome.summary())
        for number, explanation in enumerate(explanations, 1):
            print(
                "\n"
                + f"Launch {number}: {explanation.result.run.name}\n" * (len(explanations) > 1)
                + explanation.summary()
            )
    if args.out:
        outcome.save(args.out)
    if args.json:
        launches = [explanation.to_json() for explanation in explanations]
        output.print_json(outcome.to_json() | ({"launches": launches} if outcome.is_program else launches[0]))
    elif args.out:
        print(f"\nSaved in {args.out}")
    return outcome.exit_status or (FINE if outcome.ok else FAILED)
