-- All that can count against a party: trips, their visits to stops, runs absent from the export, and bus-days.
{draft}{scoped},
{in_force},
{absent},
covered_trips AS NOT MATERIALIZED (
    {covered_trips}
),
covered_absences AS NOT MATERIALIZED (
    {covered_absences}
),
{along},
{shortfalls}
