"""Under MirroredStrategy, one of two replicas divides by zero."""

import tensorflow as tf

cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
with strategy.scope():
    weight = tf.Variable(1.0, aggregation=tf.VariableAggregation.MEAN)


def replica_step(count):
    replica = tf.distribute.get_replica_context().replica_id_in_sync_group
    share = weight / (count - tf.cast(replica, tf.float32))  # CULPRIT
    weight.assign_sub(0.01 * share)


@tf.function
def step(count):
    strategy.run(replica_step, (count,))


for count in (3.0, 2.0, 1.0, 5.0):
    step(tf.constant(count))
