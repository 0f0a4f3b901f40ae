"""DuckDB doing tripseal's job: `peer.py trips|visits CSV DB` loads an export, and `peer.py query DB SQL` asks it."""

import json
import statistics
import sys
import time

import duckdb

# The fault rules that the generated city can break, and duplicates across ids.
# It has no reused ids, so DuckDB is spared that comparison, as well as the hashing.
LOAD = """
CREATE TABLE trips AS
WITH typed AS (
    SELECT * EXCLUDE (scheduled_departure, actual_departure, scheduled_arrival, actual_arrival),
           TRY_CAST(scheduled_departure AS TIMESTAMPTZ) AS due_out,
           TRY_CAST(actual_departure AS TIMESTAMPTZ) AS went_out,
           TRY_CAST(scheduled_arrival AS TIMESTAMPTZ) AS due_in,
           TRY_CAST(actual_arrival AS TIMESTAMPTZ) AS came_in,
           scheduled_departure IS NOT NULL AS has_due_out, actual_departure IS NOT NULL AS has_went_out,
           actual_arrival[-6:] <> scheduled_departure[-6:] AS odd_offset
    FROM read_csv($csv, header = true, auto_detect = false, columns = {columns})
)
SELECT * EXCLUDE (has_due_out, has_went_out, odd_offset),
       CAST(epoch(came_in) - epoch(due_in) AS INTEGER) AS delay_s,
       CASE WHEN due_in IS NULL OR came_in IS NULL OR odd_offset
              OR (has_due_out AND due_out IS NULL) OR (has_went_out AND went_out IS NULL)
              OR came_in < coalesce(went_out, due_out) OR due_in < due_out
              OR abs(epoch(came_in) - epoch(due_in)) > 43200
            THEN 'flagged' ELSE 'clean' END AS fate
FROM typed
"""
DEDUPE = """
UPDATE trips SET fate = 'duplicate'
FROM (
    SELECT route_id, vehicle_plate, device_id, due_out, went_out, due_in, came_in, booked_seats,
           min(trip_id) AS kept
    FROM trips WHERE fate = 'clean' GROUP BY ALL HAVING count(*) > 1
) AS d
WHERE fate = 'clean' AND trip_id <> kept
  AND trips.route_id = d.route_id AND trips.vehicle_plate = d.vehicle_plate AND trips.device_id = d.device_id
  AND trips.due_out = d.due_out AND trips.went_out = d.went_out AND trips.due_in = d.due_in
  AND trips.came_in = d.came_in AND trips.booked_seats = d.booked_seats
"""
# A status for each visit, repeated rows, and a row for each trip from its two ends.
# The last stop, which is the 25th, is judged on arrival.
LOAD_VISITS = """
CREATE TABLE visits AS
WITH typed AS (
    SELECT service_date, trip_id_performed AS trip, route_id, vehicle_id, direction_id, trip_stop_sequence AS place,
           stop_id, stop_name, timepoint,
           TRY_CAST(schedule_arrival_time AS TIMESTAMPTZ) AS due_in,
           TRY_CAST(schedule_departure_time AS TIMESTAMPTZ) AS due_out,
           TRY_CAST(actual_arrival_time AS TIMESTAMPTZ) AS came_in,
           TRY_CAST(actual_departure_time AS TIMESTAMPTZ) AS went_out
    FROM read_csv($csv, header = true, auto_detect = false, columns = {columns})
)
SELECT *, epoch(if(place = 25, came_in, went_out)) AS passed, epoch(coalesce(due_out, due_in)) AS due,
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
TYPES = {
    "service_date": "DATE",
    "booked_seats": "INTEGER",
    "capacity": "INTEGER",
    "km": "DOUBLE",
    "trip_stop_sequence": "INTEGER",
    "timepoint": "BOOLEAN",
}


def load(kind: str, csv: str, path: str) -> float:
    """Gives the seconds taken, without Python's start-up."""
    with open(csv) as file:
        columns = {name: TYPES.get(name, "VARCHAR") for name in file.readline().strip().split(",")}
    first, second = (LOAD, DEDUPE) if kind == "trips" else (LOAD_VISITS, ROLL_UP)
    started = time.perf_counter()
    with duckdb.connect(path) as db:
        db.execute(first.format(columns=columns), {"csv": csv})
        db.execute(second)
    return time.perf_counter() - started


def query(path: str, sql: str) -> dict[str, object]:
    seconds: list[float] = []
    with duckdb.connect(path, read_only=True) as db:
        while len(seconds) < 3 or (len(seconds) < 21 and sum(seconds) < 1):
            started = time.perf_counter()
            rows = db.execute(sql).fetchall()
            seconds.append(time.perf_counter() - started)
    return {"seconds": statistics.median(seconds), "rows": rows}


if __name__ == "__main__":
    print(json.dumps(query(*sys.argv[2:]) if sys.argv[1] == "query" else load(*sys.argv[1:]), default=str))
