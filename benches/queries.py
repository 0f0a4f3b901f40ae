"""What the benchmark asks tripseal, and the SQL that asks DuckDB the same."""

from dataclasses import dataclass

from measure import Json

FIGURES = "count(*) AS total, count(*) FILTER (delay_s >= 600) AS late, quantile_cont(delay_s, [0.5, 0.9]) AS q"
CLEAN = "FROM trips WHERE fate = 'clean'"
KEYS = {
    "day": "service_date",
    "month": "date_trunc('month', service_date)",
    "hour": "epoch_ms(due_out) // 3600000 % 24",
    "departure": "epoch_ms(due_out) // 60000 % 1440",
    "route": "route_id",
    "vehicle": "vehicle_plate",
}
VISITS = "FROM visits WHERE route_id = 'R-12' AND service_date BETWEEN '2026-06-01' AND '2026-06-07'"
# The first cell of each is the figure that is checked.
STOP_QUERIES = {
    "get_stop_performance": f"""
        SELECT count(*) FILTER (delay_s BETWEEN -60 AND 300), count(delay_s), quantile_cont(delay_s, [0.1, 0.5, 0.9]),
               quantile_cont(run_s, [0.1, 0.5, 0.9]), median(epoch(went_out) - epoch(came_in)), avg(lost_s)
        FROM (SELECT *, epoch(came_in) - lag(passed) OVER own AS run_s, delay_s - lag(delay_s) OVER own AS lost_s
              {VISITS} WINDOW own AS (PARTITION BY service_date, trip ORDER BY place))
        GROUP BY GROUPING SETS ((), (direction_id, stop_id)) ORDER BY 2 DESC""",
    "get_headways": f"""
        SELECT round(sum(gap * gap) / 2 / sum(gap), 1), sum(due_gap * due_gap) / 2 / sum(due_gap), count(*) AS due,
               count(*) FILTER (4 * gap < due_gap)
        FROM (SELECT *, passed - lag(passed) OVER (stop ORDER BY passed) AS gap,
                     due - lag(due) OVER (stop ORDER BY due) AS due_gap
              {VISITS} AND place < 25 WINDOW stop AS (PARTITION BY service_date, direction_id, stop_id))
        GROUP BY GROUPING SETS ((), (direction_id, stop_id)) ORDER BY 3 DESC""",
}


@dataclass
class Question:
    name: str
    tool: str
    arguments: Json
    sql: str


def headline(year: str) -> list[Question]:
    def sql(where: str) -> str:
        return f"SELECT route_id, {FIGURES} {CLEAN} {where} GROUP BY 1 ORDER BY late / total DESC, q[1] DESC"

    def route(name: str, first: str, last: str) -> Question:
        arguments = {"route_id": "12", "date_range": f"{year}-{first}..{year}-{last}"}
        where = f"AND route_id = 'R-12' AND service_date BETWEEN '{year}-{first}' AND '{year}-{last}'"
        return Question(name, "get_route_performance", arguments, sql(where))

    top = Question("top ten", "rank_routes", {"top": 10}, sql(""))
    return [route("week", "06-15", "06-21"), route("year", "01-01", "12-31"), top]


def breakdowns(has_kept_columns: bool) -> list[Question]:
    def by(*keys: str, has_sum: bool = False) -> Question:
        arguments: Json = dict(zip(("by", "then_by"), keys, strict=False)) | ({"sum": "km"} if has_sum else {})
        columns = ", ".join(KEYS[key] for key in keys) + (", sum(km)" if has_sum else "")
        sql = f"SELECT {columns}, {FIGURES} {CLEAN} GROUP BY ALL ORDER BY ALL LIMIT 50"
        return Question(" and ".join(keys), "break_down", arguments, sql)

    def with_peers(key: str) -> Question:
        alike = f"PARTITION BY route_id, {KEYS['hour']}"
        rows = f"SELECT *, avg((delay_s >= 600)::int) OVER ({alike}) AS expected {CLEAN}"
        sql = f'SELECT "{key}", {FIGURES}, sum(expected) FROM ({rows}) GROUP BY 1 ORDER BY 1 LIMIT 50'
        return Question(key, "break_down", {"by": key}, sql)

    plain = [by("day"), by("hour"), by("vehicle"), by("departure", "route"), by("vehicle", "day")]
    peers = [with_peers("operator"), with_peers("driver_id")] if has_kept_columns else []
    return [*plain, by("route", "month", has_sum=has_kept_columns), *peers]


def of_stops() -> list[Question]:
    week = {"route_id": "12", "date_range": "2026-06-01..2026-06-07"}
    return [Question(tool, tool, week, sql) for tool, sql in STOP_QUERIES.items()]


def others(has_stops: bool) -> list[tuple[str, Json]]:
    calls: list[tuple[str, Json]] = [
        ("describe_dataset", {}),
        ("rank_routes", {"top": 10, "late_threshold_min": 5}),
        ("rank_routes", {"top": 10, "weekday": "weekend", "time_of_day": "morning"}),
        ("review_period", {}),
        ("list_trip_details", {"late_only": True}),
        ("list_trip_details", {"worst_first": True}),
        ("get_data_quality_report", {}),
        ("break_down", {"by": "delay"}),
        ("explain_delay", {"route_id": "12"}),
        ("challenge_verdict", {"route_id": "12"}),
        ("compare_periods", {"date_range": "this week", "baseline": "last week"}),
        ("benchmark", {"standard": "us-dot"}),
    ]
    return calls + ([("get_stop_performance", {})] if has_stops else [])
