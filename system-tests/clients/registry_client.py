"""Writes or reads orders with Confluent's Python client.

Usage: registry_client.py write|read BOOTSTRAP REGISTRY_URL PREFIX
The topics are PREFIX + AVRO, PROTOBUF and JSON_SR. Reading prints a line for each record.
"""

import datetime
import decimal
import json
import sys

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format, timestamp_pb2

action, bootstrap, url, prefix = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
NOON = datetime.datetime(2024, 3, 5, 12, 0, 0, 250000, datetime.timezone.utc)

AVRO_FIELDS = [
    {"name": "item", "type": "string"},
    {"name": "quantity", "type": "long"},
    {"name": "tags", "type": {"type": "array", "items": "string"}},
    {"name": "placed", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}},
]
JSON_FIELDS = {
    "item": {"type": "string"},
    "quantity": {"type": "integer"},
    "tags": {"type": "array", "items": {"type": "string"}},
}
PROTO_FILE = """
name: "shop.proto" package: "shop" syntax: "proto3" dependency: "google/protobuf/timestamp.proto"
message_type {
  name: "Order"
  field { name: "item" number: 1 label: LABEL_OPTIONAL type: TYPE_STRING }
  field { name: "quantity" number: 2 label: LABEL_OPTIONAL type: TYPE_INT64 }
  field { name: "tags" number: 3 label: LABEL_REPEATED type: TYPE_STRING }
  field { name: "placed" number: 4 label: LABEL_OPTIONAL type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
}
message_type { name: "Key" field { name: "rowkey" number: 1 label: LABEL_OPTIONAL type: TYPE_INT64 } }
"""

pool = descriptor_pool.DescriptorPool()
pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
pool.AddSerializedFile(text_format.Parse(PROTO_FILE, descriptor_pb2.FileDescriptorProto()).SerializeToString())
Order, Key = (message_factory.GetMessageClass(pool.FindMessageTypeByName("shop." + name)) for name in ("Order", "Key"))


def encoders(form, evolved):
    """Serializers of keys and values. The evolved schema has one more field, ahead of the others."""
    if form == "AVRO":
        extra = [{"name": "coupon", "type": "string", "default": ""}] if evolved else []
        schema = json.dumps({"type": "record", "name": "Order", "fields": extra + AVRO_FIELDS})
        return AvroSerializer(registry, '"long"'), AvroSerializer(registry, schema)
    if form == "JSON_SR":
        extra = {"coupon": {"type": "string"}} if evolved else {}
        schema = json.dumps({"title": "Order", "type": "object", "properties": extra | JSON_FIELDS})
        return JSONSerializer('{"title": "Key", "type": "integer"}', registry), JSONSerializer(schema, registry)
    return ProtobufSerializer(Key, registry), ProtobufSerializer(Order, registry)


def write(form, producer):
    topic = prefix + form
    for number, item in enumerate(["tea", "café ☕", "rice"], 1):
        key, value = number, {"item": item, "quantity": -number, "tags": ["a"] * number}
        if form == "AVRO":
            value |= {"placed": NOON, "price": decimal.Decimal("-12.50")}
        if form == "PROTOBUF":
            key, value = Key(rowkey=number), Order(placed=NOON, **value)
        elif number == 2:
            value["coupon"] = "half"
        keys, values = encoders(form, evolved=number == 2)
        producer.produce(
            topic,
            key=keys(key, SerializationContext(topic, MessageField.KEY)),
            value=values(value, SerializationContext(topic, MessageField.VALUE)),
        )


def read(form, consumer):
    topic = prefix + form
    keys, values = {
        "AVRO": lambda: (AvroDeserializer(registry),) * 2,
        "JSON_SR": lambda: (JSONDeserializer(None, schema_registry_client=registry),) * 2,
        "PROTOBUF": lambda: (ProtobufDeserializer(kind, schema_registry_client=registry) for kind in (Key, Order)),
    }[form]()
    consumer.assign([TopicPartition(topic, 0, 0)])
    while not (record := consumer.poll()).error():
        key = keys(record.key(), SerializationContext(topic, MessageField.KEY))
        value = values(record.value(), SerializationContext(topic, MessageField.VALUE))
        if form == "PROTOBUF":
            key, value = key.rowkey, json_format.MessageToDict(value)
        print(form, key, json.dumps(value, default=str))
    assert record.error().code() == KafkaError._PARTITION_EOF, record.error()


if action == "write":
    client = Producer({"bootstrap.servers": bootstrap})
else:
    client = Consumer({"bootstrap.servers": bootstrap, "group.id": prefix, "enable.partition.eof": True})
for each in ("AVRO", "PROTOBUF", "JSON_SR"):
    (write if action == "write" else read)(each, client)
if action == "write":
    assert client.flush(30) == 0
