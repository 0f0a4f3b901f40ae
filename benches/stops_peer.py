"""DuckDB doing tripseal's job on visits: `stops_peer.py load CSV DB`, then `stops_peer.py query DB`."""

import json
import statistics
import sys
import time

import duckdb

# A status for each visit, repeated rows, and a row for each trip from its two ends.
LOAD = """
CREATE TABLE visits AS
WITH typed AS (
    SELECT service_date, trip_id_performed AS trip, route_id, vehicle_id, direction_id, trip_stop_sequence AS place,
           stop_id, stop_name, timepoint,
           TRY_CAST(schedule_arrival_time AS TIMESTAMPTZ) AS due_in,
           TRY_CAST(schedule_departure_time AS TIMESTAMPTZ) AS due_out,
           TRY_CAST(actual_arrival_time AS TIMESTAMPTZ) AS came_in,
           TRY_CAST(actual_departure_time AS TIMESTAMPTZ) AS went_out
    FROM read_csv($csv, header = true, auto_detect = false, columns = {
        service_date: 'DATE', trip_id_performed: 'VARCHAR', route_id: 'VARCHAR', vehicle_id: 'VARCHAR',
        direction_id: 'VARCHAR', trip_stop_sequence: 'INTEGER', stop_id: 'VARCHAR', stop_name: 'VARCHAR',
        timepoint: 'BOOLEAN', schedule_arrival_time: 'VARCHAR', schedule_departure_time: 'VARCHAR',
        actual_arrival_time: 'VARCHAR', actual_departure_time: 'VARCHAR'})
)
SELECT *, epoch(coalesce(went_out, came_in)) AS passed, epoch(coalesce(due_out, due_in)) AS due,
       passed - due AS delay_s,
       CASE WHEN row_number() OVER (PARTITION BY service_date, trip, place) > 1 THEN 'duplicate'
            WHEN due IS NULL OR went_out < came_in OR abs(delay_s) > 43200 THEN 'flagged'
            WHEN passed IS NULL THEN 'unmeasured' ELSE 'clean' END AS status
FROM typed
"""
ROLL_UP = """
CREATE TABLE trips AS
SELECT service_date, trip, any_value(route_id), any_value(vehicle_id), arg_min_null(due_out, place),
       arg_min_null(went_out, place), arg_max_null(due_in, place), arg_max_null(came_in, place)
FROM visits GROUP BY ALL
"""
WEEK = "FROM visits WHERE route_id = 'R-12' AND service_date BETWEEN '2026-01-01' AND '2026-01-07'"
# The first cell of each is the figure that is checked.
QUERIES = {
    "get_stop_performance": f"""
        SELECT count(*) FILTER (delay_s BETWEEN -60 AND 300), count(delay_s), quantile_cont(delay_s, [0.1, 0.5, 0.9]),
               quantile_cont(run_s, [0.1, 0.5, 0.9]), median(epoch(went_out) - epoch(came_in)), avg(lost_s)
        FROM (SELECT *, epoch(came_in) - lag(passed) OVER own AS run_s, delay_s - lag(delay_s) OVER own AS lost_s
              {WEEK} WINDOW own AS (PARTITION BY service_date, trip ORDER BY place))
        GROUP BY GROUPING SETS ((), (direction_id, stop_id)) ORDER BY 2 DESC""",
    "get_headways": f"""
        SELECT round(sum(gap * gap) / 2 / sum(gap), 1), sum(due_gap * due_gap) / 2 / sum(due_gap), count(*) AS due,
               count(*) FILTER (4 * gap < due_gap)
        FROM (SELECT *, passed - lag(passed) OVER (stop ORDER BY passed) AS gap,
                     due - lag(due) OVER (stop ORDER BY due) AS due_gap
              {WEEK} AND due_out NOT NULL WINDOW stop AS (PARTITION BY service_date, direction_id, stop_id))
        GROUP BY GROUPING SETS ((), (direction_id, stop_id)) ORDER BY 3 DESC""",
}


def load(csv: str, path: str) -> float:
    started = time.perf_counter()
    with duckdb.connect(path) as db:
        db.execute(LOAD, {"csv": csv})
        db.execute(ROLL_UP)
    return time.perf_counter() - started


def query(path: str) -> dict[str, object]:
    found: dict[str, object] = {}
    with duckdb.connect(path, read_only=True) as db:
        for name, text in QUERIES.items():
            seconds = []
            for _ in range(21):
                started = time.perf_counter()
                rows = db.execute(text).fetchall()
                seconds.append(time.perf_counter() - started)
            found[name] = {"seconds": statistics.median(seconds), "figure": rows[0][0]}
    return found


if __name__ == "__main__":
    print(json.dumps(load(*sys.argv[2:4]) if sys.argv[1] == "load" else query(sys.argv[2])))
