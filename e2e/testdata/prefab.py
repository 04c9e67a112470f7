"""FastMCP's own Prefab Apps, and a form and a dashboard made of Prefab's parts, over stdio."""

import os

# Otherwise each page loads its renderer from a CDN.
os.environ["PREFAB_BUNDLED_RENDERER"] = "1"
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"

from fastmcp import FastMCP, FastMCPApp
from fastmcp.apps.approval import Approval
from fastmcp.apps.choice import Choice
from fastmcp.apps.file_upload import FileUpload
from prefab_ui.actions import SetState
from prefab_ui.actions.mcp import CallTool, RequestDisplayMode, SendMessage, UpdateContext
from prefab_ui.app import PrefabApp
from prefab_ui.components import Button, Column, DataTable, DataTableColumn, Form, Heading, Row, Text
from prefab_ui.components.charts import BarChart, ChartSeries
from prefab_ui.rx import RESULT, STATE
from pydantic import BaseModel

SALES = [{"month": "March", "pears": 12}, {"month": "April", "pears": 30}, {"month": "May", "pears": 21}]


class Contact(BaseModel):
    name: str
    city: str


sales = FastMCPApp("Sales")


@sales.tool()
def add_up() -> str:
    return f"{sum(row['pears'] for row in SALES)} pears in all"


@sales.tool()
def save_contact(data: Contact) -> str:
    return f"Saved {data.name} of {data.city}"


# FastMCP's own FormInput will not do: with these versions it submits none of its fields.
@sales.ui()
def contact() -> PrefabApp:
    return PrefabApp(view=Form.from_model(Contact, on_submit=CallTool(save_contact, on_success=SendMessage(RESULT))))


@sales.ui()
def dashboard() -> PrefabApp:
    with Column(gap=4) as view:
        Heading("Sales")
        BarChart(data=SALES, series=[ChartSeries(data_key="pears")], x_axis="month", height=160)
        DataTable(rows=SALES, columns=[DataTableColumn(key=key, header=key) for key in SALES[0]])
        with Row(gap=2, align="center"):
            Button("Add up", on_click=CallTool(add_up, on_success=[SetState("total", RESULT), UpdateContext(content="The total is shown.")]))
            Button("Enlarge", on_click=RequestDisplayMode("fullscreen"))
            Text(STATE.total)
    return PrefabApp(view=view, state={"total": ""})


server = FastMCP("Prefab")
for provider in (Approval(), Choice(), FileUpload()):
    server.add_provider(provider)
# The namespace renames the tools that the App calls.
server.add_provider(sales, namespace="shop")
server.run(show_banner=False)
