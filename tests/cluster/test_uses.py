"""What a file does with its definition: which strategy gets it, when, and whether any does."""

import json
from pathlib import Path

import pytest
import yaml
from harness import tool


def config(index=0, workers=("a.example:1", "b.example:1")):
    return json.dumps({"cluster": {"worker": workers}, "task": {"type": "worker", "index": index}})


J = config()
SET = f"os.environ['TF_CONFIG'] = json.dumps({J})"
NO_TASK = "os.environ['TF_CONFIG'] = json.dumps({'cluster': {'worker': ['a:1', 'b:1']}})"
COMPUTED = "os.environ['TF_CONFIG'] = json.dumps(make())"
MW = "s = tf.distribute.MultiWorkerMirroredStrategy()"
PS = "s = tf.distribute.ParameterServerStrategy(TFConfigClusterResolver())"
SPEC = "c = tf.train.ClusterSpec({'ps': ['p:1'], 'worker': ['a:1', 'b:1']})\n"
SITE = f"SITE = {config(workers=['a', 'b:1'])}\n"


def findings(name, text, *options):
    """The code of each finding, with a ? after that of a warning."""
    Path(name).write_text(text + "\n")
    result = tool("cluster", "check", name, *options, code=None)
    assert (result.code == 1) == any(row[1] == "error" for row in result.rows), result.err
    assert result.code != 2, result.err
    return " ".join(row[2] + "?" * (row[1] == "warning") for row in result.rows)


@pytest.mark.parametrize(
    ("program", "wanted"),
    [
        (f"{SET}\n{MW}", ""),
        (f"{MW}\n{SET}", "set-too-late"),
        (f"{MW}\n{COMPUTED}\ns.run(step)", "set-too-late"),
        (f"{MW}\n{SET}\nsess.run(step)", "set-too-late"),
        (f"{MW}\nos.environ.update(TF_CONFIG='{J}')", "set-too-late"),
        (f"def f():\n  {SET}\n{MW}\nif __name__ == '__main__':\n  f()", "set-too-late"),
        (f"def main(_):\n  {SET}\n{MW}\napp.run(main)", "set-too-late"),
        (f"def main():\n  {MW}\n  {SET}", "set-too-late"),
        (f"class A:\n  def __init__(self):\n    {MW}\nA()\n{SET}", "set-too-late"),
        (f"def f():\n  {MW}\n{SET}\nf()", ""),
        (f"def f():\n  {MW}\ndef g():\n  {SET}", ""),
        (f"if alone:\n  {MW}\nelse:\n  {SET}", ""),
        (f"def f():\n  if alone:\n    {MW}\n    return s\n  {SET}", ""),
        (f"{MW}\n{SET}\n{MW}", ""),
        (f"{MW}\n{SET}\nMultiWorkerMirroredStrategy(make_resolver())", ""),
        (f"{MW}\nos.environ['TF_CONFIG'] = '{{}}'", ""),
        (f"if alone:\n  {MW}\n  sys.exit()\n{SET}", ""),
        (f"if many:\n  {MW}\n{SET}", "set-too-late?"),
        (f"given = os.getenv('TF_CONFIG')\n{MW}\n{SET}", "set-too-late?"),
        pytest.param(f"n = {'f() + ' * 400}1\n{MW}\n{SET}", "set-too-late", id="long sum"),
        (f"{MW}\n{SET}\nsubprocess.run(['python', 'worker.py'])", ""),
        (f"{MW}\nenv['TF_CONFIG'] = '{J}'", ""),
        (f"{MW}\n{SET}\ntf.estimator.RunConfig(train_distribute=s)", ""),
        (f"s = MultiWorkerMirroredStrategy(cluster_resolver=r)\n{SET}", ""),
        (f"os.putenv('TF_CONFIG', '{J}')\n{MW}", "never-delivered"),
        (f"TF_CONFIG = json.dumps({J})\n{MW}", "never-delivered?"),
        (f"c = {J}\nutil.set_config(json.dumps(c))\n{MW}", ""),
        (f"{NO_TASK}\n{MW}", "missing-task"),
        (f"{NO_TASK}\nMultiWorkerMirroredStrategy(communication_options=o)", "missing-task"),
        (f"def main():\n  {NO_TASK}\n  {MW}", "missing-task"),
        (f"{SET}\n{PS}", "missing-ps"),
        (f"{SET}\nif ps:\n  {PS}\nelse:\n  {MW}", ""),
        (f"{NO_TASK}\n{SET}\n{MW}", ""),
        (f"{NO_TASK}\nos.environ.pop('TF_CONFIG')\n{MW}", ""),
        (f"{SET}\ntf.compat.v1.distribute.experimental.ParameterServerStrategy(r)", ""),
        (f"{SPEC}MultiWorkerMirroredStrategy(SimpleClusterResolver(c))", "unexpected-ps"),
        (f"if alone:\n  os.environ['TF_CONFIG'] = '{{}}'\n{MW}", ""),
        (f"if alone:\n  os.environ['TF_CONFIG'] = json.dumps({{}})\n{PS}", ""),
        (f"{SPEC}tf.train.Server(c, job_name='worker', task_index=1)", ""),
        (f"{SPEC}tf.train.Server(c, job_name='worker', task_index=2)", "task-not-in-cluster"),
        (f"{SPEC}i = 1\nServer(c, 'ps', i)", "task-not-in-cluster"),
        (f"{SPEC}tf.train.Server(c.as_cluster_def(), 'chief', i)", "task-not-in-cluster"),
        (f"{SPEC}tf.train.Server(c, job_name='worker')", "task-not-in-cluster"),
        (f"{SPEC}tf.train.Server(c)", "task-not-in-cluster"),
        (f"{SPEC}tf.train.Server(c, job_name='ps')", ""),
        (f"{SPEC}tf.train.Server(c, job_name=job, task_index=7)", ""),
        (f"{SPEC}tf.train.Server(c, **options)", ""),
        (f"{SPEC}tf.train.Server(other, job_name='chief')", ""),
        ("import a\ntf.train.Server({'worker': ['a']})", "missing-port"),
        (f"{SITE}os.environ['TF_CONFIG'] = json.dumps(SITE)", "missing-port"),
        (f"{SITE}os.environ['TF_CONFIG'] = json.dumps(add_ports(SITE))", ""),
        (f"{SITE}print(json.dumps({{'cluster': ports(SITE), 'task': SITE['task']}}))", ""),
        (f"{SITE}ClusterSpec(SITE['cluster'])", "missing-port"),
        (
            f"{SITE}os.environ['TF_CONFIG'] = json.dumps(SITE)\n"
            f"old = json.loads(os.environ['TF_CONFIG'])\n{COMPUTED}",
            "",
        ),
    ],
)
def test_program(program, wanted):
    assert findings("train.py", program) == wanted


def test_the_option_overrides_the_file_s_strategy():
    assert findings("train.py", f"{SET}\n{PS}", "--strategy", "multi-worker") == ""


def test_a_late_value_that_is_not_judged_is_still_shown_at_its_line():
    Path("train.py").write_text(f"import os\n{MW}\n{COMPUTED}\n")
    assert f"2 | {MW}" in tool("cluster", "check", ".", "--pretty", code=1).out


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ([MW, SET], "set-too-late"),
        ([MW, SET, "!python main.py"], ""),
        ([MW, SET, "%%bash\npython main.py"], ""),
        ([f"%%writefile main.py\n{MW}", SET], ""),
        ([f"!export TF_CONFIG='{J}'", MW], "never-delivered"),
    ],
)
def test_notebook(cells, wanted):
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    assert findings("a.ipynb", json.dumps({"cells": cells, "nbformat": 4})) == wanted


EXPORT = f"export TF_CONFIG='{J}'"
BY_RANK = EXPORT.replace("0}", "'$SLURM_PROCID'}")
IN_TASK = 'TF_CONFIG="' + J.replace('"', '\\"').replace("0}", "$SLURM_PROCID}") + '"'
TEMPLATE = J.replace("0}", "@I@}")
FILL = "export TF_CONFIG=${TF_CONFIG/@I@/$SLURM_PROCID}; python a.py"
TWO = "#SBATCH --nodes=2\n"


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("a.sh", "export TF_CONFIG='{}'\npython a.py", ""),
        ("Makefile", f"a:\n\t{EXPORT}\n\tpython a.py", "never-delivered"),
        ("Makefile", f"a:\n\t{EXPORT}; \\\n\tpython a.py", ""),
        ("Makefile", f".ONESHELL:\na:\n\t{EXPORT}\n\tpython a.py", ""),
        ("Makefile", f"a:\n\tTF_CONFIG='{J}'; python a.py", "not-exported?"),
        ("Dockerfile", f"FROM x\nRUN {EXPORT}\nCMD python a.py", "never-delivered"),
        ("Makefile", f"a:\n\t{EXPORT}; cd src\n\tpython a.py", "never-delivered"),
        ("Makefile", f"a:\n\t{EXPORT}; echo $$TF_CONFIG > c.json", ""),
        ("Makefile", f"ifdef MANY\n\t{EXPORT}\nendif\na:\n\tpython a.py", ""),
        ("a.sh", f"TF_CONFIG='{J}' source train.sh\npython plot.py", ""),
        ("a.sh", f"{EXPORT}\nsudo python setup.py install\n./train", ""),
        ("Dockerfile", f"FROM x\nRUN {EXPORT} && python a.py", ""),
        ("ci.yml", f"steps:\n- run: |\n    {EXPORT}\n- run: python a.py", "never-delivered"),
        ("ci.yml", f"script:\n- |\n  {EXPORT}\n- python a.py", ""),
        ("a.sh", f"({EXPORT})\npython a.py", "never-delivered"),
        ("a.sh", f"({EXPORT}; python a.py) &\npython b.py", ""),
        ("a.sh", f"TF_CONFIG='{J}' cd src && python a.py", "never-delivered"),
        ("a.sh", f"{EXPORT}\nssh host python a.py", "never-delivered?"),
        ("a.sh", f"{EXPORT}\nsudo -E python a.py", ""),
        ("a.sh", f"{EXPORT}\ndocker run -e TF_CONFIG image python a.py", ""),
        ("a.sh", f"{EXPORT}\ndocker run image python a.py", "never-delivered?"),
        ("a.sh", f"{TWO}{BY_RANK}\nsrun python a.py", "same-index"),
        ("a.sh", f"{BY_RANK}\nsrun python a.py", "same-index"),
        ("a.sh", f"{TWO}srun env {IN_TASK} python a.py", "same-index"),
        ("a.sh", f"{TWO}{IN_TASK} srun python a.py", "same-index"),
        ("a.sh", "export TF_CONFIG=$(make $SLURM_NODEID)\nsrun -n 4 python a.py", "same-index"),
        ("a.sh", f"{TWO}srun bash -c 'export {IN_TASK}; python a.py'", ""),
        ("a.sh", f"{TWO}export TF_CONFIG='{TEMPLATE}'\nsrun bash -c '{FILL}'", ""),
        ("Dockerfile", f"FROM x\nENV TF_CONFIG='{TEMPLATE}'\nCMD {FILL}", ""),
        ("pod.yaml", f"args: ['{FILL}']\nenv:\n- {{name: TF_CONFIG, value: '{TEMPLATE}'}}", ""),
        ("a.sh", f"{TWO}{BY_RANK}\nsrun hostname\npython a.py", ""),
        ("a.sh", f"{TWO}{EXPORT}\nsrun python a.py -n 1", "same-index?"),
        ("a.sh", f"{EXPORT}\nmpirun -np 2 python a.py", "same-index?"),
        ("a.sh", f"{TWO}{EXPORT}\nsrun -N1 -n1 python a.py", ""),
        ("a.sh", f"{TWO}{EXPORT}\nsrun -w a.example python a.py", ""),
        ("a.sh", f"{EXPORT}\nsrun python a.py", ""),
        ("a.sh", f"#!/bin/bash\npython a.py\n{EXPORT}", "set-too-late?"),
        ("a.sh", f"srun python3 -u -m trainer &\n{EXPORT}\nwait\nexit 0", "set-too-late?"),
        ("a.sh", f"for i in 1 2; do ./a.py; done\n{EXPORT}", "set-too-late?"),
        ("Dockerfile", f"FROM x\nCMD python a.py; {EXPORT}", "set-too-late?"),
        ("pod.yaml", f"args:\n- |\n  python a.py\n  {EXPORT}", "set-too-late?"),
        ("ci.yml", f"script:\n- |\n  python get.py\n  {EXPORT}\n- python a.py", ""),
        ("env.sh", f"#!/bin/bash\n{EXPORT}", ""),
        ("env.sh", f"# Source this first.\npython get.py\n{EXPORT}", ""),
        ("env.sh", f"python ${{BASH_SOURCE%/*}}/get.py\n{EXPORT}", ""),
        ("env.sh", f"python -m venv v\npython setup.py develop\ncp a.py b\n{EXPORT}", ""),
        ("env.sh", f"H=$(python hosts.py)\n{EXPORT}", ""),
        ("env.sh", "python make.py\nexport TF_CONFIG=$(cat c.json)", ""),
        ("env.sh", f"run() {{ python a.py; }}\n{EXPORT}", ""),
        ("a.sh", f"trap 'python a.py' EXIT\n{EXPORT}", ""),
        ("a.sh", f'python get.py\n{EXPORT}\nexec "$@"', ""),
        ("a.sh", f"while true; do python a.py; {EXPORT}; done", ""),
        ("a.sh", f"{EXPORT}\npython a.py\n{EXPORT}", ""),
        ("a.sh", f"{EXPORT}; unset TF_CONFIG; python a.py", "never-delivered"),
        ("a.sh", f"cd x && {EXPORT} && unset -v A TF_CONFIG && python a.py", "never-delivered"),
        ("a.sh", f"{EXPORT}\ncd x\nexport -n TF_CONFIG\npython a.py", "never-delivered"),
        ("a.sh", f"{EXPORT}\nenv -u TF_CONFIG python a.py", "never-delivered?"),
        ("a.sh", f"{EXPORT}\nenv -i python a.py", "never-delivered?"),
        ("a.sh", f"{EXPORT}\nenv -u TF_CONFIG python get.py\npython a.py", ""),
        ("a.sh", f'{EXPORT}\nenv -i TF_CONFIG="$TF_CONFIG" python a.py', ""),
        ("a.sh", f"unset TF_CONFIG\n{EXPORT}\npython a.py", ""),
        ("a.sh", f"{EXPORT}\n./train\nunset TF_CONFIG\npython plot.py", ""),
        ("a.sh", f"{EXPORT}\n[ $N = 1 ] && unset TF_CONFIG\npython a.py", ""),
        ("a.sh", f"{EXPORT}\nif [ $N = 1 ]; then unset TF_CONFIG; fi\npython a.py", ""),
        ("a.sh", f"if [ $N ]; then {EXPORT}; else unset TF_CONFIG; fi\npython a.py", ""),
        ("a.sh", f"{EXPORT}\nC=$TF_CONFIG\nunset TF_CONFIG\npython a.py $C", ""),
        ("a.sh", f"{EXPORT}\nunset TF_CONFIG\n{EXPORT}\npython a.py", ""),
    ],
)
def test_script(name, text, wanted):
    assert findings(name, text) == wanted


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ("a.example:2222b.example:2222", "bad-host"),
        ("192.0.2.1:2222192.0.2.2:2222", "bad-host"),
        ("[2001:db8::1]:2222[2001:db8::2]:2222", "bad-host"),
        ("2001:db8::1", "missing-port"),
        ("2001:db8::1:2222", "unbracketed-ipv6?"),
    ],
)
def test_an_address_with_several_colons(address, wanted):
    assert findings("c.json", config(workers=[address])) == wanted
    assert ("two addresses" in tool("cluster", "check", "c.json", code=None).out) == (
        wanted == "bad-host"
    )


def container(value=J, before=(), after=(), **more):
    entries = [*before, ("TF_CONFIG", value), *after]
    return {"env": [{"name": name, "value": text} for name, text in entries], **more}


def pod(main, phase="Running", **spec):
    return {"kind": "Pod", "spec": {**spec, "containers": [main]}, "status": {"phase": phase}}


NEEDS_HOST = config(workers=["$(HOST):1"])
HOST = [("HOST", "a.example")]


@pytest.mark.parametrize(
    ("main", "wanted"),
    [
        (container(NEEDS_HOST, before=HOST), ""),
        (container(NEEDS_HOST), ""),
        (container(NEEDS_HOST, after=HOST), "defined-too-late"),
        (container(NEEDS_HOST, after=HOST, envFrom=[]), "defined-too-late?"),
        (container(NEEDS_HOST, before=[("HOST", "a.$(D)"), ("D", "example")]), "defined-too-late"),
        (container(config(workers=["HOST"]), args=["TF_CONFIG=${TF_CONFIG/HOST/$H:1} ./a"]), ""),
    ],
)
def test_container(main, wanted):
    assert findings("pod.yaml", yaml.safe_dump(pod(main))) == wanted


def workload(main, **counts):
    return {"kind": "Workload", "spec": {**counts, "template": {"spec": {"containers": [main]}}}}


CHOOSING = f"if [ $N = 0 ]; then {EXPORT}; else export TF_CONFIG='{config(1)}'; fi; python a.py"


@pytest.mark.parametrize(
    ("manifest", "wanted"),
    [
        (workload(container(), replicas=2), "same-index?"),
        (workload(container(), parallelism=2, completions=2), "same-index?"),
        (workload({"args": [f"{EXPORT}; python a.py"]}, parallelism=2), "same-index?"),
        ({"services": {"w": {"environment": {"TF_CONFIG": J}, "scale": 2}}}, "same-index?"),
        (
            {"services": {"w": {"environment": [f"TF_CONFIG={J}"], "deploy": {"replicas": 2}}}},
            "same-index?",
        ),
        (workload(container(), replicas=1), ""),
        (workload(container(), replicas="$N"), ""),
        (workload(container(), completions=2), ""),
        (workload(container(), parallelism=2, completions=1), ""),
        (workload(container(config("$(RANK)")), replicas=2), ""),
        (workload(container(config(workers=["localhost:1", "localhost:2"])), replicas=2), ""),
        (workload(container(config(workers=["a.example:1"])), replicas=2), ""),
        (workload(container(args=[FILL]), replicas=2), ""),
        (workload({"args": [CHOOSING]}, replicas=2), ""),
    ],
)
def test_replicas(manifest, wanted):
    assert findings("job.yaml", yaml.safe_dump(manifest)) == wanted


def get_only_finding(name, text):
    Path(name).write_text(text + "\n")
    [finding] = tool("cluster", "check", name, "--json", code=1).json["findings"]
    return finding


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", f"export TF_CONFIG = '{J}'"),
        ("a.sh", f"declare -x TF_CONFIG = '{J}'"),
        ("a.sh", f"TF_CONFIG= '{J}'"),
        ("a.sh", EXPORT[:-1]),
        ("Dockerfile", f"FROM x\nENV TF_CONFIG='{J}"),
    ],
)
def test_a_rejected_statement_is_not_blamed_on_tensorflow(name, text):
    assert get_only_finding(name, text)["message"].endswith("TF_CONFIG never gets this value.")


@pytest.mark.parametrize(
    "line", ["ssh $h {} python a.py", "eval {} python a.py", "sh -c {}' python a.py'"]
)
def test_a_second_shell_needs_a_second_layer_of_quotes(line):
    fix = get_only_finding("a.sh", line.format(f"TF_CONFIG='{J}'"))["fix"]
    example = fix.partition(": ")[2].removesuffix(".")
    mended = example.replace("...", '{\\"worker\\": [\\"a.example:1\\"]}')
    Path("a.sh").write_text(line.format(mended))
    assert tool("cluster", "check", "a.sh").code == 0


FIRST, SECOND = container(config(0)), container(config(1))
STRAY = container(config(1, ["x.example:1", "b.example:1"]))


@pytest.mark.parametrize(
    ("pods", "wanted"),
    [
        ([pod(FIRST, initContainers=[FIRST]), pod(SECOND, initContainers=[SECOND])], ""),
        ([pod(FIRST), pod(STRAY, "Failed"), pod(SECOND)], ""),
        ([pod(FIRST), pod(SECOND, "Succeeded")], ""),
        ([pod(FIRST, initContainers=[SECOND])], "unclaimed-task?"),
        ([pod(FIRST), pod(SECOND), pod(SECOND, "Pending")], "duplicate-task"),
        ([pod(FIRST, "Failed"), pod(STRAY, "Failed")], "cluster-mismatch"),
    ],
)
def test_pods_together(pods, wanted):
    text = json.dumps({"kind": "List", "items": pods})
    assert findings("pods.json", text, "--together") == wanted


def test_a_task_may_share_its_env_with_its_init_container():
    pods = [pod(each, initContainers=[each]) for each in (FIRST, SECOND)]
    text = yaml.safe_dump_all(pods, sort_keys=False)
    assert "*id" in text
    assert findings("pods.yaml", text, "--together") == ""


@pytest.mark.parametrize(
    ("old", "new", "code", "changes"),
    [
        ('"$H:1"', '"$H:1"', 3, ["unknown"]),
        ('"$H:1"', '"a:1"', 3, ["unknown"]),
        ('"$H:1"', '"$H:2"', 1, ["changed"]),
        ('"$H:1", "b:1"', '"$H:1"', 1, ["unknown", "removed"]),
        ('"a:1", $MORE', '"a:1"', 3, ["unknown"]),
    ],
)
def test_diff_does_not_call_unknown_values_the_same(old, new, code, changes):
    for name, workers in (("a.env", old), ("b.env", new)):
        Path(name).write_text(f'TF_CONFIG={{"cluster": {{"worker": [{workers}]}}}}\n')
    rows = tool("cluster", "diff", "a.env", "b.env", "--json", code=code).json
    assert [row["change"] for row in rows] == changes
    assert "$" in rows[0]["old"]


def test_a_search_names_a_program_that_a_nul_makes_unreadable():
    Path("good.sh").write_text(EXPORT)
    Path("train.py").write_text(f"import os\0\n{SET}\n")
    assert "not judged: train.py:2" in tool("cluster", "check", ".", "--judge-all", code=3).err
