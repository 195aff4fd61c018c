package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/output/draft"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/setup/guess"
	"whrecon/internal/source"
	"whrecon/internal/source/database"
)

// initTable is a side's table: in ClickHouse if it has a conn, and in another database if it has other. It is zero for a file.
type initTable struct {
	conn  *exec.Conn
	other *database.Table
	close func()
}

type initTables = recon.Sides[initTable]

// server finds where a side's table is, and notes that in the draft.
func (f initFlags) server(side recon.Side, d *draft.Config) (config.Warehouse, error) {
	for _, given := range []struct {
		from, dsn string
		owner     recon.Side
	}{
		{"--" + string(side) + "-dsn", *f.dsns.Of(side), side}, {draft.DSNVariable(side), os.Getenv(draft.DSNVariable(side)), side},
		{"--dsn", f.dsn, ""}, {config.DSNVariable, os.Getenv(config.DSNVariable), ""},
	} {
		if given.dsn == "" {
			continue
		}
		server, err := config.WarehouseAt(given.dsn)
		if err != nil {
			return server, recon.Usagef("%s: %w", given.from, err)
		}
		written := &d.Warehouse
		if server.Owner = given.owner; given.owner != "" {
			written = d.Servers.Of(side)
		}
		written.DSN, written.Secretive = server.PublicDSN()
		return server, nil
	}
	return config.Warehouse{}, recon.Usagef("there is no file %s; if it is a table, say where the tables are: "+
		"set %s, or give --dsn, as in clickhouse://reader@localhost:9000/dwh", *f.sides.Of(side), config.DSNVariable)
}

// notes say why the next command would not log in as this one did, and what was left to chance.
func (f initFlags) notes(d draft.Config) (notes []string) {
	switch variable := os.Getenv(config.DSNVariable); {
	case d.Warehouse.DSN == "" || f.dsn == "" || f.dsn == variable:
	case variable != "":
		notes = append(notes, config.DSNVariable+" is set to a different DSN than --dsn, and overrides the file. Change it before you continue.")
	case d.Warehouse.Secretive:
		notes = append(notes, "The file has no password. Before you continue, set "+config.DSNVariable+" to the whole DSN.")
	}
	for _, side := range recon.BothSides {
		if given := *f.dsns.Of(side); d.Servers.Of(side).Secretive && given != "" && given != os.Getenv(draft.DSNVariable(side)) {
			notes = append(notes, "The file has no password. Before you continue, set "+draft.DSNVariable(side)+" to the "+string(side)+"'s whole DSN.")
		}
		if zone := *d.Zones.Of(side); zone != "" {
			notes = append(notes, "The "+string(side)+"'s times have no zone, and are read as "+zone+". If that is wrong, change its timezone in the file.")
		}
	}
	return notes
}

// guess fills in what the tables and files show.
func (f initFlags) guess(ctx context.Context, pair config.Pair, d *draft.Config) error {
	var inputs recon.Sides[guess.Input]
	var tables initTables
	var servers recon.Sides[config.Warehouse]
	for _, side := range recon.BothSides {
		if *d.Files.Of(side) != nil {
			continue
		}
		var err error
		if *servers.Of(side), err = f.server(side, d); err != nil {
			return err
		}
		if pair.Sides.Of(side).Zone != nil && servers.Of(side).Dialect() == recon.ClickHouse {
			return recon.Usagef("--timezone: %s=ZONE is for a file, or a table in PostgreSQL or MySQL", side)
		}
		if *tables.Of(side), err = describeTable(ctx, *servers.Of(side), side, d.Tables.Of(side), inputs.Of(side)); err != nil {
			return keysAsFlags(err)
		}
		defer tables.Of(side).close()
		pair.Sides.Of(side).Table = *d.Tables.Of(side)
	}
	switch {
	case d.HasFile():
		return guessWithFiles(ctx, tables, pair, inputs, d)
	case d.Tables.Sender == d.Tables.Receiver && servers.Sender.DSN.Reveal() == servers.Receiver.DSN.Reveal():
		return recon.Usagef("--sender and --receiver are both %s, which would always match itself; "+
			"name two tables, or write the config by hand with a where for each side", d.Tables.Sender)
	}
	return guessRoles(ctx, tables, inputs, pair, d)
}

// describeTable completes a table's name, and finds its columns.
func describeTable(ctx context.Context, server config.Warehouse, side recon.Side, name *config.Table, input *guess.Input) (t initTable, err error) {
	if server.Dialect() == recon.ClickHouse {
		if t.conn, err = exec.Connect(ctx, server); err != nil {
			return t, err
		}
		t.close = func() { _ = t.conn.Close() } // Nothing was written.
		*name, input.Types, err = source.Describe(ctx, t.conn, side, *name)
	} else {
		var snapshot *database.Snapshot
		if snapshot, err = database.Connect(ctx, server); err != nil {
			return t, err
		}
		t.close = snapshot.Close
		if t.other, err = snapshot.Table(ctx, side, *name); err == nil {
			*name, input.Types = t.other.Name, t.other.AsClickHouse()
		}
	}
	if err != nil {
		t.close()
	}
	return t, err
}

// guessRoles also reads the unit of a table's number that stands for a time.
func guessRoles(ctx context.Context, tables initTables, inputs recon.Sides[guess.Input], pair config.Pair, d *draft.Config) error {
	d.Mapping = guess.Roles(inputs, pair.Zone)
	for _, side := range recon.BothSides {
		choices, table := d.Sides.Of(side).Choices, *tables.Of(side)
		if table.other != nil {
			if hasWallTime := inOwnSQL(table.other, choices); hasWallTime {
				*d.Zones.Of(side) = cmp.Or(pair.Sides.Of(side).Zone, time.UTC).String()
			}
			continue
		}
		for i, c := range choices {
			if c.Converted.SQL == "" {
				continue
			}
			column, err := source.WithDigits(ctx, table.conn, planner.TableName(*d.Tables.Of(side)), c.Role, c.Converted)
			if err != nil {
				return keysAsFlags(err)
			}
			choices[i].SQL = []recon.SQL{column.AsTime()}
		}
	}
	return nil
}

// inOwnSQL rewrites the guesses that are more than a column's name.
func inOwnSQL(table *database.Table, choices []guess.Choice) (hasWallTime bool) {
	for i, c := range choices {
		switch {
		case c.Converted.SQL != "":
			choices[i].SQL = []recon.SQL{table.AsTime(c.Converted.SQL)}
			// MySQL's cast gives a time with no zone.
			hasWallTime = hasWallTime || strings.Contains(string(choices[i].SQL[0]), "DATETIME")
		case c.Millionths != "":
			choices[i].SQL = []recon.SQL{table.Millionths(c.Millionths)}
		default:
			hasWallTime = hasWallTime || slices.ContainsFunc(c.SQL, func(sql recon.SQL) bool { return table.TypeOf(sql).Kind == database.WallTime })
		}
	}
	return hasWallTime
}
