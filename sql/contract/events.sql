-- All that can count against a party: trips, their visits to stops, runs absent from the export, and bus-days.
{draft}{scoped},
{contract/in_force},
{contract/absent},
covered_trips AS NOT MATERIALIZED (
    {contract/covered(listed_trips, NOT of_visits)}
),
covered_absences AS NOT MATERIALIZED (
    {contract/covered(absent_trips, NOT of_visits)}
),
{contract/along},
{contract/shortfalls}
