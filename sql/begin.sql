-- The steps that follow each leave a temporary table for the next. The sealed file is only read.
BEGIN;
