"""Making a cluster out of hosts, host files or Slurm's node lists."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from tfpbtool.encoding import charset
from tfpbtool.encoding.json.literal import from_json
from tfpbtool.errors import OverLimit, Position, Trouble, Unreadable, about, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.cluster import add_port, make_host_key, split_host_and_port

_FIRST_UNPRIVILEGED_PORT = 1024
_COUNT = r"[0-9]{1,9}"

MAX_HOSTS = 1_000_000  # far above any real cluster, so that a slip cannot fill the memory
_NAME = r"(?:[^\[\],\s]|\[[^\[\]]*\])+"

DEFAULT_PORT = 2222  # as in TensorFlow's own examples


def read_hostfile(source: Source) -> list[tuple[str, int]]:
    """Each host with its number of tasks. A host may come with a port."""
    with about(source.name):
        text = charset.decode(source.read())
        hosts = _read_sagemaker(text) if text.lstrip().startswith("{") else _read_lines(text)
        if not hosts:
            raise Unreadable("there are no hosts in it")
    if counted := [name for name, count in hosts if count is None and _count_in(name)]:
        count = _count_in(counted[0])
        warn(
            f"{source.name}: '{counted[0]}' is read as MPICH reads it, with {count} as a count of "
            f"tasks; a number from {_FIRST_UNPRIVILEGED_PORT} up would be a port"
        )
    return [_split_count(name) if count is None else (name, count) for name, count in hosts]


def _count_in(name: str) -> str:
    """The N of `HOST:N`, if it is too low for a port."""
    number = split_host_and_port(name)[1]
    return number if number and int(number[:10]) < _FIRST_UNPRIVILEGED_PORT else ""


def _split_count(name: str) -> tuple[str, int]:
    count = _count_in(name)
    return (split_host_and_port(name)[0], int(count[:10])) if count else (name, 1)


def _read_sagemaker(text: str) -> list[tuple[str, int | None]]:
    hosts = from_json(text).get("hosts")
    if not isinstance(hosts, list) or not all(isinstance(host, str) for host in hosts):
        raise Unreadable('JSON without a list of "hosts", as resourceconfig.json has')
    return [(host, 1) for host in hosts]


def _read_lines(text: str) -> list[tuple[str, int | None]]:
    """Each line's first word, and the count that its other words give."""
    hosts: list[tuple[str, int | None]] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = re.sub(r"\s*=\s*", "=", line.partition("#")[0]).split()
        if not words:
            continue
        if len(words) > 1 and re.fullmatch(_COUNT, words[1]):  # Grid Engine's, with a queue after
            hosts.append((words[0], int(words[1])))
            continue
        options = dict(word.lower().partition("=")[::2] for word in words[1:])
        slots = options.get("slots")
        if not all(options.values()) or (slots and not re.fullmatch(_COUNT, slots)):
            cause = f"expected HOST, HOST:N, HOST N or HOST slots=N, not '{line.strip()}'"
            raise Unreadable(cause, position=Position(number))
        hosts.append((words[0], int(slots) if slots else None))
    return hosts


def require_within_limit(count: int, what: str) -> None:
    if count > MAX_HOSTS:
        raise OverLimit(f"that makes more than {MAX_HOSTS:,} {what}, which is the limit")


def expand(nodelist: str) -> list[str]:
    """Expand a node list such as `n[1-3],gpu7` into host names, which are counted before any is
    made.
    """
    if re.sub(_NAME, "", nodelist).strip(", \t\r\n") or not nodelist.strip(", \t\r\n"):
        raise Unreadable(f"bad node list '{nodelist}'", "It should look like n[1-4,7],gpu01.")
    names = [re.split(r"\[(.*?)\]", name, flags=re.S) for name in re.findall(_NAME, nodelist)]
    groups = [[_parse_ranges(group) for group in parts[1::2]] for parts in names]
    sizes = (prod(sum(r.stop - r.start for r, _ in group) for group in name) for name in groups)
    require_within_limit(sum(sizes), "hosts")
    hosts: list[str] = []
    for parts, ranges in zip(names, groups, strict=True):
        choices = [[part] for part in parts]
        choices[1::2] = [[f"{n:0{width}}" for r, width in group for n in r] for group in ranges]
        hosts += map("".join, product(*choices))
    return hosts


def _parse_ranges(group: str) -> list[tuple[range, int]]:
    """Each range with the width of its lower bound, to which Slurm pads."""
    found = []
    for item in group.split(","):
        match = re.fullmatch(r"([0-9]{1,30})(?:-([0-9]{1,30}))?", item.strip())
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise Unreadable(f"bad range '{item}' in a node list", "A range rises, as in 01-16.")
        found.append((range(int(match[1]), int(match[2] or match[1]) + 1), len(match[1])))
    return found


def parse_task_counts(text: str, hosts: int) -> list[int]:
    """Turn Slurm's `2(x3),1` into one count a host. A single number is for every host."""
    items = [re.fullmatch(r"\s*([0-9]{1,9})(?:\(x([0-9]{1,9})\))?\s*", t) for t in text.split(",")]
    runs = [(int(item[1]), int(item[2] or 1)) for item in items if item]
    if len(runs) != len(items):
        raise Unreadable(f"bad task counts '{text}'", "Write a number, or Slurm's 2(x3),1.")
    if text.strip().isdigit():
        runs = [(runs[0][0], hosts)]
    if (given := sum(times for _, times in runs)) != hosts:
        raise Trouble(f"'{text}' gives task counts for {given:,} hosts, but there are {hosts:,}")
    return [count for count, times in runs for _ in range(times)]


def from_slurm(environment: Mapping[str, str]) -> tuple[str, str]:
    """The node list and task counts of the job step."""
    names = ("SLURM_STEP_NODELIST", "SLURM_STEP_TASKS_PER_NODE")
    if missing := [name for name in names if not environment.get(name)]:
        raise Trouble(
            f"${missing[0]} is not set, so this is not a Slurm job step",
            'Run it under srun, or use --nodelist "$SLURM_JOB_NODELIST".',
        )
    return environment[names[0]], environment[names[1]]


def assign_addresses(hosts: Sequence[tuple[str, int]], first_port: int | None) -> list[str]:
    """An address for each task of each (host, count). Ports count up on a host."""
    require_within_limit(sum(count for _, count in hosts), "tasks")
    first_port = DEFAULT_PORT if first_port is None else first_port
    used: Counter[str] = Counter()
    addresses = []
    for name, count in hosts:
        host, own_port = split_host_and_port(name)
        start = int(own_port[:10] or first_port) + used[make_host_key(name)]
        used[make_host_key(name)] += count
        addresses += [add_port(host, port) for port in range(start, start + count)]
    return addresses


def deal(addresses: list[str], job_specs: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Give out the addresses in order to jobs written as NAME or NAME:COUNT."""
    specs = [_parse_job_spec(spec) for spec in job_specs or ["worker"]]
    open_ended = [name for name, count in specs if count is None]
    rest = len(addresses) - sum(count or 0 for _, count in specs)
    if len(open_ended) > 1:
        raise Trouble(f"only one job can take the rest, not {' and '.join(open_ended)}")
    if rest < len(open_ended) or (rest and not open_ended):
        raise Trouble(
            f"the jobs ask for {plural(len(addresses) - rest + len(open_ended), 'task')}, "
            f"and the hosts give {len(addresses):,}",
            "Change the counts, or leave one job without a count to take the rest.",
        )
    jobs, start = [], 0
    for name, count in specs:
        end = start + (rest if count is None else count)
        jobs.append((name, addresses[start:end]))
        start = end
    return jobs


def _parse_job_spec(spec: str) -> tuple[str, int | None]:
    if not (match := re.fullmatch(r"([^:]+)(?::([0-9]{1,9}))?", spec)):
        raise Trouble(f"bad --job '{spec}'", "Write JOB or JOB:COUNT, as in chief:1.")
    return match[1], int(match[2]) if match[2] else None


def parse_explicit_jobs(
    assignments: Sequence[str], port: int | None
) -> list[tuple[str, list[str]]]:
    """Jobs written as JOB=ADDR,ADDR. `port` is for addresses that have none."""
    jobs: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, addresses = assignment.partition("=")
        if not equals:
            raise Trouble(f"'{assignment}' is not JOB=ADDR", "Write it like worker=a:2222,b:2222")
        jobs.setdefault(name, []).extend(
            add_port(address, port) if port is not None and _needs_port(address) else address
            for address in (addresses.split(",") if addresses else [])
        )
    return list(jobs.items())


def _needs_port(address: str) -> bool:
    return not split_host_and_port(address)[1] and not address.startswith("/bns/")


def read_hosts(
    hostfiles: Sequence[str], nodes: str | None, counts: str | None, environment: Mapping[str, str]
) -> list[tuple[str, int]]:
    """Each host with its number of tasks. With no file and no node list, Slurm has both."""
    if hostfiles:
        hosts = [host for file in hostfiles for host in read_hostfile(Source(file))]
    else:
        if nodes is None:
            nodes, slurm_counts = from_slurm(environment)
            counts = counts or slurm_counts
        hosts = [(name, 1) for name in expand(nodes)]
    if counts is None:
        return hosts
    names = [name for name, _ in hosts]
    if hostfiles:  # PBS repeats a host for each of its slots
        names = list(dict.fromkeys(names))
    return list(zip(names, parse_task_counts(counts, len(names)), strict=True))
