"""The routes that show an analysis's results."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from hemicycle.api import selections, views
from hemicycle.api.analyses import Analysis, ViewSettings, Workbench
from hemicycle.api.explanations import TextExplanation
from hemicycle.api.reports import Size
from hemicycle.api.views import ChartFormat, TableFormat
from hemicycle.web.messages import ReaderLocale, for_reader, worded
from hemicycle.web.replies import GIVES_CHART, GIVES_TABLE, attachment

Menus = Annotated[ViewSettings, Depends()]
Count = Annotated[int, Query(ge=0, lt=2**31)]


def view_routes(workbench: Workbench) -> APIRouter:
    router = APIRouter(prefix="/analyses/{id}/view")

    @router.get("")
    def view(
        id: str, menus: Menus, locale: ReaderLocale, size: Size = "wide"
    ) -> views.ViewPage | None:
        """A view's charts, their meaning, its table and methods. Null if a job must make it."""
        if not (page := views.view_page(workbench.source(id, menus), locale, size)):
            return None
        return page.model_copy(update={"notes": [worded(note, locale) for note in page.notes]})

    @router.post("", status_code=202)
    def start_view(id: str, menus: Menus, locale: ReaderLocale) -> Analysis:
        """Find the topics, or fit the scale, in the background."""
        return for_reader(workbench.start_view(id, menus), locale)

    @router.get("/table")
    def table(id: str, menus: Menus, locale: ReaderLocale, offset: Count = 0) -> views.TablePage:
        """A further page of its table."""
        return views.table_page(workbench.source(id, menus), locale, offset)

    @router.get("/file", **GIVES_TABLE)
    def table_file(id: str, menus: Menus, format: TableFormat, locale: ReaderLocale) -> Response:
        """Its whole table, for a spreadsheet."""
        return attachment(views.table_file(workbench.source(id, menus), locale, format), format)

    @router.get("/chart", **GIVES_CHART)
    def chart(
        id: str, menus: Menus, format: ChartFormat, locale: ReaderLocale, number: Count = 0
    ) -> Response:
        """The chart of one of its sections. The CSV is for Datawrapper."""
        source = workbench.source(id, menus)
        return attachment(views.view_chart_file(source, locale, number, format), format)

    @router.get("/groups")
    def groups(id: str, menus: Menus) -> list[str]:
        """The names of its 500 largest groups."""
        return views.group_names(workbench.source(id, menus))

    return router


def stored_text_routes(workbench: Workbench) -> APIRouter:
    router = APIRouter(prefix="/analyses/{id}/texts")

    @router.post("")
    def texts(id: str, body: selections.TextsRequest, locale: ReaderLocale) -> selections.TextsPage:
        """A page of the texts behind a point, with the passages that count."""
        return selections.list_texts(workbench.source(id, body.view), body, locale)

    @router.get("/{row}")
    def text(id: str, row: int, locale: ReaderLocale, size: Size = "wide") -> TextExplanation:
        """One text, as /api/explain gives it."""
        source = workbench.source(id, ViewSettings())
        return selections.stored_text(source, row, locale).explanation(size)

    @router.get("/{row}/chart", **GIVES_CHART)
    def text_chart(id: str, row: int, format: ChartFormat, locale: ReaderLocale) -> Response:
        """Its chart as a file."""
        scored = selections.stored_text(workbench.source(id, ViewSettings()), row, locale)
        return attachment(views.chart_file(scored.section, format), format)

    return router
