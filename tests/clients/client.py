"""Chat, plan, execute and undo through a client that openapi-python-client made of the OpenAPI document."""

import os
from typing import TypeVar

from abiline_client import AuthenticatedClient
from abiline_client.api.chat import chat_reply
from abiline_client.api.executions import executions_undo
from abiline_client.api.operations import operations_execute, operations_plan
from abiline_client.models import (
    ChatProposal,
    ChatReply,
    ChatRequest,
    CreateEntity,
    CreateEntityOperation,
    Executed,
    Message,
    Operations,
    Planned,
    Planning,
    Role,
    StringValue,
    Undone,
)

T = TypeVar("T")

db = os.environ["ABILINE_DB"]
client = AuthenticatedClient(os.environ["ABILINE_URL"], os.environ["ABILINE_TOKEN"], raise_on_unexpected_status=True)


def expect(kind: type[T], value: object) -> T:
    assert isinstance(value, kind), value
    return value


def execute_and_undo(body: Operations) -> None:
    executed = expect(Executed, operations_execute.sync(db, client=client, body=body))
    assert not executed.error, executed.error
    undone = expect(Undone, executions_undo.sync(db, expect(str, executed.execution_id), client=client))
    assert undone.changes


question = ChatRequest(messages=[Message(role=Role.USER, content="Books need a page count")])
reply = expect(ChatReply, chat_reply.sync(db, client=client, body=question))
execute_and_undo(Operations(operations=expect(ChatProposal, reply.proposal).operations))

walden = CreateEntity(type_="book", properties=[StringValue(type_="name", string="Walden")])
planning = Planning(operations=[CreateEntityOperation(op="create_entity", params=walden)])
planned = expect(Planned, operations_plan.sync(db, client=client, body=planning))
assert not planned.error, planned.error
assert expect(CreateEntityOperation, planned.operations[0]).params.type_ == "book"
execute_and_undo(Operations(operations=planned.operations))

print("chat, plan, execute and undo work")
