-- More of a GTFS feed: Fares v2, translations, and the fields that V2's tables lack. The conventions are V2's.
--
-- An `_extras` table has a row only where one of its fields is filled. The ids of Fares v2 stay text, so that a rule
-- which names something unknown is kept, and never makes another rule apply more widely.

CREATE TABLE gtfs_agency_extras (
    agency_no    INTEGER PRIMARY KEY, -- in `gtfs_agency`
    cemv_support INTEGER              -- 1 if riders can pay by contactless card, 2 if not, else unknown
) STRICT;

CREATE TABLE gtfs_stop_extras (
    stop_no       INTEGER PRIMARY KEY, -- in `gtfs_stops`
    tts_stop_name TEXT,                -- its name as it is spoken
    level_id      TEXT,                -- its level in the station
    stop_access   INTEGER              -- 0 if it is reached only through its station, 1 if from the street
) STRICT;

CREATE TABLE gtfs_route_extras (
    route_no            INTEGER PRIMARY KEY, -- in `gtfs_routes`
    network_id          TEXT,                -- its network, for fares; see also `gtfs_route_networks`
    continuous_pickup   INTEGER,             -- between stops: 0 anywhere, NULL or 1 none, 2 by phone, 3 ask the driver
    continuous_drop_off INTEGER,             -- likewise
    cemv_support        INTEGER              -- replaces its agency's
) STRICT;

CREATE TABLE gtfs_trip_extras (
    trip_no              INTEGER PRIMARY KEY, -- in `gtfs_trips`
    cars_allowed         INTEGER,             -- 1 yes, 2 no, else unknown
    safe_duration_factor TEXT,                -- on demand, a ride may take this many times as long as by car
    safe_duration_offset TEXT                 -- and this many seconds more; both are decimal numbers, as written
) STRICT;

CREATE TABLE gtfs_translations (
    translation_no INTEGER PRIMARY KEY, -- from 1, by the six columns that follow
    table_name     TEXT NOT NULL,       -- the file, without '.txt'
    field_name     TEXT NOT NULL,       -- the field there
    language       TEXT NOT NULL,       -- such as 'fr'
    record_id      TEXT,                -- the id of the row that is translated
    record_sub_id  TEXT,                -- for a stop time, its stop_sequence
    field_value    TEXT,                -- in place of an id: the text that is translated, wherever it stands
    translation    TEXT NOT NULL,       -- the text in that language
    source_line    INTEGER NOT NULL     -- in translations.txt
) STRICT;

CREATE TABLE gtfs_areas (
    area_no     INTEGER PRIMARY KEY, -- from 1
    area_id     TEXT NOT NULL,       -- as written, trimmed
    area_name   TEXT,                -- the name that riders see
    source_line INTEGER NOT NULL     -- in areas.txt
) STRICT;

CREATE TABLE gtfs_stop_areas (
    stop_area_no INTEGER PRIMARY KEY, -- from 1, by stop and area
    stop_no      INTEGER NOT NULL,    -- in `gtfs_stops`; a platform with no row here has its station's areas
    area_id      TEXT NOT NULL,       -- as in `gtfs_areas`
    source_line  INTEGER NOT NULL     -- in stop_areas.txt
) STRICT;

CREATE TABLE gtfs_networks (
    network_no   INTEGER PRIMARY KEY, -- from 1
    network_id   TEXT NOT NULL,       -- as written, trimmed
    network_name TEXT,                -- the name that riders see
    source_line  INTEGER NOT NULL     -- in networks.txt
) STRICT;

CREATE TABLE gtfs_route_networks (
    route_network_no INTEGER PRIMARY KEY, -- from 1, by route
    route_no         INTEGER NOT NULL,    -- in `gtfs_routes`
    network_id       TEXT NOT NULL,       -- as in `gtfs_networks`
    source_line      INTEGER NOT NULL     -- in route_networks.txt
) STRICT;

CREATE TABLE gtfs_timeframes (
    timeframe_no       INTEGER PRIMARY KEY, -- from 1, by the four columns that follow
    timeframe_group_id TEXT NOT NULL,       -- shared by the rows that make up one timeframe, such as the peak
    service_no         INTEGER NOT NULL,    -- its dates, in `gtfs_services`
    start_s            INTEGER,             -- seconds after midnight by the stop's clock; NULL for 0
    end_s              INTEGER,             -- it ends just before this; NULL for 86,400
    source_line        INTEGER NOT NULL     -- in timeframes.txt
) STRICT;

CREATE TABLE gtfs_rider_categories (
    rider_category_no        INTEGER PRIMARY KEY, -- from 1
    rider_category_id        TEXT NOT NULL,       -- as written, trimmed
    rider_category_name      TEXT,                -- such as 'Adult'
    is_default_fare_category INTEGER,             -- 1 for the one whose fare is shown first
    eligibility_url          TEXT,                -- a page that says who belongs to it
    source_line              INTEGER NOT NULL     -- in rider_categories.txt
) STRICT;

CREATE TABLE gtfs_fare_media (
    fare_media_no   INTEGER PRIMARY KEY, -- from 1
    fare_media_id   TEXT NOT NULL,       -- as written, trimmed
    fare_media_name TEXT,                -- the name that riders see
    fare_media_type INTEGER,             -- 0 none, 1 paper ticket, 2 transit card, 3 contactless card, 4 app
    source_line     INTEGER NOT NULL     -- in fare_media.txt
) STRICT;

CREATE TABLE gtfs_fare_products (
    product_no        INTEGER PRIMARY KEY, -- from 1, by the three columns that follow
    fare_product_id   TEXT NOT NULL,       -- shared by one product's prices for different riders and media
    rider_category_id TEXT,                -- as in `gtfs_rider_categories`; NULL for any rider
    fare_media_id     TEXT,                -- as in `gtfs_fare_media`; NULL if unknown
    fare_product_name TEXT,                -- the name that riders see
    amount            TEXT NOT NULL,       -- a decimal number, as written; negative for a discount
    currency          TEXT NOT NULL,       -- an ISO 4217 code
    source_line       INTEGER NOT NULL     -- in fare_products.txt
) STRICT;

CREATE TABLE gtfs_fare_leg_rules (
    leg_rule_no             INTEGER PRIMARY KEY, -- from 1, by the eight columns that follow
    network_id              TEXT,                -- the route's network; for NULL see rule_priority
    from_area_id            TEXT,                -- an area of the stop where the ride starts; likewise
    to_area_id              TEXT,                -- an area of the stop where it ends; likewise
    from_timeframe_group_id TEXT,                -- when it starts, in `gtfs_timeframes`; NULL for any time
    to_timeframe_group_id   TEXT,                -- when it ends; likewise
    fare_product_id         TEXT NOT NULL,       -- as in `gtfs_fare_products`
    leg_group_id            TEXT,                -- its group, for the rules of changes, which are not imported
    rule_priority           INTEGER,             -- the highest that fits wins, and a NULL network or area means any;
                                                 -- NULL if the file lacks it: those then mean any that no rule names
    source_line             INTEGER NOT NULL     -- in fare_leg_rules.txt
) STRICT;
