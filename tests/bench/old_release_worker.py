"""Runs sources for compare_on_old_releases.py, under an old Python that has no irtool.

Its arguments are the framework, a JSON file of jobs, and a file that gets a line for each job, with
the result or the error of each experiment.
"""

import importlib
import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import importing, upgrade_cases


def weighted_sum(result, weights_like):
    """Over all float tensors, with a weight for each element so that a mix-up shows."""
    if isinstance(result, (tuple, list)):
        return sum(weighted_sum(each, weights_like) for each in result)
    is_float = "float32" in str(getattr(result, "dtype", "")).lower()
    return (result.reshape(-1) * weights_like(result.reshape(-1))).sum() if is_float else 0


def on_numpy(module):
    yield "values", lambda: module.example(*upgrade_cases.arrays())


def on_torch(module):
    import torch

    def run(wants_gradients):
        *inputs, image = upgrade_cases.arrays()
        leaves = [torch.tensor(each, requires_grad=wants_gradients) for each in inputs]
        result = module.example(*(each * 1 for each in leaves), image)
        if not wants_gradients:
            return result
        weighted_sum(result, lambda flat: torch.arange(len(flat)).float() + 1).backward()
        return [each.grad for each in leaves]

    yield "values", lambda: run(False)
    yield "gradients", lambda: run(True)


def on_mindspore(module):
    import mindspore as ms

    def run(function):
        ms.set_context(mode=ms.PYNATIVE_MODE)
        x, m, image = upgrade_cases.arrays()
        return function(lambda *inputs: module.example(*inputs, image))(ms.Tensor(x), ms.Tensor(m))

    def gradient_of(example):
        def weights_like(flat):
            return ms.Tensor(list(range(1, flat.size + 1)), ms.float32)

        return ms.grad(lambda x, m: weighted_sum(example(x * 1, m * 1), weights_like), (0, 1))

    yield "values", lambda: run(lambda example: example)
    yield "gradients", lambda: run(gradient_of)


def on_method(module, expression):
    from support import method_cases, running

    inputs = method_cases.inputs_of(expression)

    def run(mode, wants_gradients):
        like = running.outputs(module.Net, inputs, mode)
        return running.gradients(module.Net, inputs, mode, like) if wants_gradients else like

    for name, mode in ("eager", running.EAGER), ("graph", running.GRAPH):
        yield name + " values", lambda mode=mode: run(mode, False)
        yield name + " gradients", lambda mode=mode: run(mode, True)


def on_hook(module):
    from support import hook_programs, running

    # The fix is there to give graph mode the gradient of eager mode.
    yield "gradient", lambda: float(hook_programs.gradient(module, running.EAGER))


def results_of(text, kind, *arguments):
    results = {"errors": {}}
    for name, experiment in globals()["on_" + kind](importing.load(text, Path.cwd()), *arguments):
        if name.replace("gradients", "values") in results["errors"]:
            continue
        try:
            results[name] = json.loads(json.dumps(upgrade_cases.plain(experiment())))
        except Exception as error:
            results["errors"][name] = f"{type(error).__name__}: {error}"[:160]
    return results


def run_while_sound(jobs, output):
    """A gradient that raises leaves MindSpore recording, which would spoil the later jobs."""
    for job in jobs:
        results = results_of(*job)
        print(json.dumps(results), file=output, flush=True)
        if "mindspore" in sys.modules and {"gradients", "eager gradients"} & set(results["errors"]):
            return


def main(framework, jobs_file, results_file):
    importlib.import_module(framework)
    jobs = json.loads(Path(jobs_file).read_text())
    done = 0
    with open(results_file, "a") as output:
        while done < len(jobs):
            if os.fork() == 0:
                run_while_sound(jobs[done:], output)
                os._exit(0)
            status = os.wait()[1]
            before, done = done, len(Path(results_file).read_text().splitlines())
            # Only a job that crashes a fresh process is to blame.
            if status != 0 and done == before:
                print(json.dumps({"errors": {"all": "it crashed"}}), file=output, flush=True)
                done += 1


if __name__ == "__main__":
    main(*sys.argv[1:])
