"""The types and encodings that hold a cluster, and how much a message looks like a real one."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence, FileType, are_words, grade
from tfpbtool.encoding.encodings import Encoding

if TYPE_CHECKING:
    from tfpbtool.schema.generated.cluster_pb2 import ClusterDef, JobDef
    from tfpbtool.schema.generated.config_pb2 import ConfigProto
    from tfpbtool.schema.generated.tensorflow_server_pb2 import ServerDef


_USUAL_JOBS = ("chief", "worker", "ps", "evaluator", "master")
_SAMPLED = 20  # elements, so that judging a huge message stays quick


TF_CONFIG = Encoding("tf-config", "tfpbtool.kinds.cluster.forms.codec:TfConfigCodec")
JOB_DICT = Encoding("cluster-spec", "tfpbtool.kinds.cluster.forms.codec:JobDictCodec")


def judge_job(job: JobDef) -> Evidence:
    addresses = [job.tasks[index] for index in islice(job.tasks, _SAMPLED)]
    has_real_address = any(re.search(r":\d+\s*$|^/bns/", address) for address in addresses)
    is_usual = addresses and job.name in _USUAL_JOBS
    return grade(are_words(job.name), has_real_address or is_usual)


def judge_cluster(cluster: ClusterDef) -> Evidence:
    jobs = cluster.job[:_SAMPLED]
    best = max(map(judge_job, jobs), default=Evidence.NONE)
    has_usual_job = any(job.name in _USUAL_JOBS for job in jobs)
    return grade(best, has_usual_job or best == Evidence.STRONG)


def judge_server(server: ServerDef) -> Evidence:
    if server.cluster.job:
        return judge_cluster(server.cluster)
    is_named = server.job_name and are_words(server.job_name)
    return grade(is_named, server.protocol.startswith("grpc"))


def judge_config(config: ConfigProto) -> Evidence:
    has_devices = {"CPU", "GPU", "TPU"} & set(config.device_count)
    has_cluster = judge_cluster(config.cluster_def) == Evidence.STRONG
    return grade(are_words(*config.device_count), has_devices or has_cluster)


CLUSTER_DEF = FileType("ClusterDef", "cluster", judge_cluster)
JOB_DEF = FileType("JobDef", "cluster", judge_job)
SERVER_DEF = FileType("ServerDef", "tensorflow_server", judge_server)
CONFIG_PROTO = FileType("ConfigProto", "config", judge_config)
