"""host/gpu-build, on made-up environments and on real builds."""

import os
import subprocess
from pathlib import Path

import pytest

from sbatchlint.cluster.gpus import CAPABILITIES, MODELS, Platform, platform_of
from tests.host.trial_jobs import SYSTEM_PYTHON


def torch(version, cuda=None, hip=None, xpu=None):
    lines = f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\nhip = {hip!r}\n"
    return {"torch/version.py": f"{lines}xpu = {xpu!r}\n"}


def tensorflow(cuda):
    stated = f"build_info = OrderedDict([('is_cuda_build', {cuda}), ('is_rocm_build', False)])"
    return {"tensorflow/python/platform/build_info.py": stated}


CPU, NEW, OLD = torch("2.13.0+cpu"), torch("2.14.1+cu130", "13.0"), torch("1.13.1+cu117", "11.7")
ROCM = torch("2.6.0+rocm6.2", hip="6.2")
JAX = {"jax/__init__.py": "", "jaxlib/version.py": ""}
JAX_CUDA = JAX | {"jax_cuda12_plugin/_versions.so": "", "jax_plugins/xla_cuda12/__init__.py": ""}
RUN, ANY = "python train.py", "--gres=gpu:1"


def check(node, files, options=ANY, code="import torch", commands=RUN):
    """The cluster has a node of each model, and a partition for each platform."""
    models = {"v100": "gpu", "a100": "gpu", "l40": "gpu", "h100": "gpu", "mi250": "amd"}
    (node.desk / "scontrol show node").write_text(
        "".join(
            f"NodeName=n{model} CPUTot=32 AvailableFeatures={model} Gres=gpu:{model}:4 "
            f"RealMemory=256000 Partitions={partition}\n"
            for model, partition in models.items()
        )
    )
    with (node.desk / "scontrol show partition").open("a") as partitions:
        partitions.write("PartitionName=amd Default=NO MaxTime=1-00:00:00 Nodes=nmi250\n")
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", node.home / "env"], check=True)
    site = next(node.home.glob("env/lib/*/site-packages"))
    for name, text in files.items():
        node.write(site / name, text)
    node.write("train.py", f"{code}\n")
    node.write("kernels.py", "import numba\n")
    header = f"#!/bin/bash\n#SBATCH --time=5\n#SBATCH {options}\n"
    node.write("job.sbatch", f"{header}source env/bin/activate\n{commands}\n")
    found = node.findings("--here", "--select=host/gpu-build", "job.sbatch")
    assert all(one["severity"] == "warning" for one in found)
    return " ".join(f"{one['message']} | {one['help']}" for one in found)


@pytest.mark.parametrize(
    ("words", "case"),
    [
        ("torch 2.13.0+cpu in the environment env is a CPU build", [CPU]),
        ("CPU build", [CPU, "-G 2", "from torch import nn", "srun python -u -m train"]),
        ("CPU build", [CPU, ANY, "import torch", f"nvidia-smi\npython -c 'import torch'\n{RUN}"]),
        ("CPU build", [CPU | {"timm/x": ""}, ANY, "import timm"]),
        ("JAX in", [JAX, ANY, "import jax.numpy as jnp"]),
        ("TensorFlow in", [tensorflow(False), ANY, "import tensorflow as tf"]),
        ("CUDA build, which cannot use the MI250", [NEW, f"{ANY} -p amd"]),
        ("CUDA build, which cannot use the MI250", [JAX_CUDA, f"{ANY} -p amd", "import jax"]),
        ("ROCm build, which cannot use the A100", [ROCM, "--gres=gpu:a100:1"]),
        ("no kernels for the V100 GPUs that the job gets", [NEW, f"{ANY} -C v100"]),
        ("no kernels for the H100 GPUs that the job may get", [OLD]),
        ('--constraint="a100|h100|l40"', [NEW]),
        ("V100", [torch("2.7.1+cu128", "12.8")]),
        ("V100", [torch("2.11.0+cu128", "12.8")]),
        ("V100", [torch("2.12.0+cu129", "12.9")]),
    ],
)
def test_unfit(node, words, case):
    assert words in check(node, *case)


@pytest.mark.parametrize(
    "case",
    [
        [CPU, "--mem=1G"],
        [CPU, "--gres=gpu:0"],
        [CPU, "--gres=tmp:10"],
        [CPU, ANY, "try:\n    import torch\nexcept ImportError:\n    pass"],
        [CPU, ANY, "import torch\ndef main():\n    import kernels"],
        [CPU, ANY, "import subprocess, torch\nsubprocess.run('./solver')"],
        [CPU | JAX_CUDA, ANY, "import torch, keras"],
        [CPU | {"torch_xla/__init__.py": ""}],
        [CPU, ANY, "import torch", f"./solver\n{RUN}"],
        [CPU, ANY, "import torch", f"{RUN}\n/other/bin/python train.py"],
        [CPU, ANY, "import torch", f"pip install -r gpu.txt\n{RUN}"],
        [CPU, ANY, "import torch", f"apptainer exec --nv x.sif {RUN}"],
        [torch("2.8.0+xpu", xpu="20250101")],
        [{"torch/version.py": "cuda = find()\n"}],
        [JAX_CUDA, ANY, "import jax"],
        [JAX | {"jaxlib/cuda/_solver.so": ""}, ANY, "import jax"],
        [tensorflow(True), ANY, "import tensorflow"],
        [ROCM, f"{ANY} -p amd"],
        [NEW, f'{ANY} --constraint="a100|h100|l40"'],
        [NEW, f"{ANY} --exclude=nv100"],
        [OLD, f"{ANY} -C l40"],
        [torch("1.13.1", "11.7")],
        [torch("2.8.0+cu128", "12.8")],
        [torch("2.10.0+cu128", "12.8")],
    ],
)
def test_fit_or_unknown(node, case):
    assert not check(node, *case)


def test_every_model_for_cuda_has_a_capability():
    assert set(CAPABILITIES) == {one for one in MODELS if platform_of(one) is Platform.CUDA}


def real(variable):
    if variable not in os.environ:
        pytest.skip(f"this needs {variable}; see docs/testing.md")
    return Path(os.environ[variable])


def test_a_real_cpu_build(node):
    prefix = real("SBATCHLINT_CPU_TORCH")
    # Below /tmp, only the user's own folders count as shared with the compute nodes.
    node.variables |= {"HOME": str(prefix), "XDG_CACHE_HOME": str(node.desk)}
    command = f"{prefix}/bin/torchrun --nproc-per-node=1 train.py"
    assert "is a CPU build" in check(node, {}, commands=command)


def test_a_real_cuda_build(node):
    files = {"torch/version.py": (real("SBATCHLINT_CUDA_TORCH") / "torch/version.py").read_text()}
    assert "no kernels for the V100 GPUs" in check(node, files)


def test_the_fix_keeps_every_model_that_works(node):
    assert check(node, NEW)
    node.run("--here", "--select=host/gpu-build", "--fix", "--unsafe-fixes", "job.sbatch")
    assert '#SBATCH --constraint="a100|h100|l40"\n' in (node.home / "job.sbatch").read_text()
