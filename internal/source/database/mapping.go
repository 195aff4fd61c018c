package database

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/sqllex"
)

// Reader reads a side's mapped columns. It remembers which rows it has given, until Renew.
type Reader struct {
	*Table
	// Columns are those of each block, which ends with one more: 1 for a row that passes the side's where, and else 0.
	Columns []*Column
	// MaxRows is the most rows that it gives of one snapshot.
	MaxRows uint64
	// maxPicked bounds the memory for rows that were picked one by one.
	maxPicked int

	// where is the side's, or always.
	where string
	given given
}

// Reader holds a side's config against its table.
func (s *Snapshot) Reader(ctx context.Context, pair config.Pair, side recon.Side) (*Reader, error) {
	conf := *pair.Sides.Of(side)
	t, err := s.Table(ctx, side, conf.Table)
	if err != nil {
		return nil, err
	}
	r := &Reader{Table: t, MaxRows: MaxRows, maxPicked: 1_000_000, where: always, given: newGiven()}
	if conf.Where != "" {
		r.where = enclose(conf.Where)
		if _, err := t.describe(ctx, fmt.Sprintf("SELECT 1 FROM %s WHERE %s LIMIT 0", t.from, r.where)); err != nil {
			return nil, t.badSQL(string(t.side)+".where", err)
		}
	}
	roles := planner.MapRoles(conf, pair.Roles().Names(), t.AsClickHouse())
	for _, spec := range pair.Roles() {
		key := fmt.Sprintf("%s.columns.%s", t.side, spec.Name)
		if len(roles[spec.Name]) == 0 && spec.Name.Required() {
			return nil, t.noSuchColumn(key, string(spec.Name))
		}
		for _, e := range roles[spec.Name] {
			c, err := t.column(ctx, key, e.SQL)
			if err != nil {
				return nil, err
			}
			c.Role, c.Listed, c.dates = spec.Name, e.Listed, spec.Kind == recon.TimeRole
			if err := r.checkFit(c, spec.Kind); err != nil {
				return nil, err
			}
			if err := r.setClock(ctx, c, conf.Zone, pair.Zone); err != nil {
				return nil, err
			}
			r.Columns = append(r.Columns, c)
		}
	}
	return r, nil
}

// AddField reads one more value of each row, and gives its place among the Columns. A time or a number is as the database spells it.
func (r *Reader) AddField(ctx context.Context, key string, sql recon.SQL) (int, error) {
	if at := slices.IndexFunc(r.Columns, func(c *Column) bool { return c.Role == "" && c.Written == sql }); at >= 0 {
		return at, nil
	}
	c, err := r.column(ctx, key, sql)
	if err != nil {
		return 0, err
	}
	if c.Written = sql; c.isTime() || c.Kind == Decimal {
		c.Type = Type{Kind: Other}
	}
	r.Columns = append(r.Columns, c)
	return len(r.Columns) - 1, nil
}

// checkFit refuses a type that cannot serve its role, and says what would.
func (r *Reader) checkFit(c *Column, kind recon.RoleKind) error {
	var needs, postgresType, mySQLType string
	switch {
	case kind == recon.TimeRole && !c.isTime() && !c.isNumber():
		needs, postgresType, mySQLType = "a time, or a number that counts from 1970", "timestamptz", "DATETIME(6)"
	case kind == recon.VersionRole && !c.isTime() && !c.isInteger():
		needs, postgresType, mySQLType = "an integer or a time", "bigint", "SIGNED"
	case kind == recon.MoneyRole && (c.isTime() || c.Kind == Date || c.Kind == Bool || c.stored() == "UUID"):
		return recon.Usagef("%s: %s is %s, but the role needs a number; map another column", c.key, c.Written, c.Type)
	case kind == recon.KeyRole && c.isFloat():
		needs, postgresType, mySQLType = "text, an integer or a UUID", "text", "CHAR"
	default:
		return nil
	}
	advised := postgresType
	if r.server.Dialect() == recon.MySQL {
		advised = mySQLType
	}
	return recon.Usagef("%s: %s is %s, but the role needs %s; map another column or an expression such as CAST(%s AS %s)",
		c.key, c.Written, c.Type, needs, c.Written, advised)
}

// setClock never guesses a zone: most applications keep UTC in such a column, while a pair's zone is often the office's.
func (r *Reader) setClock(ctx context.Context, c *Column, own, pairs *time.Location) (err error) {
	switch {
	case c.Kind == WallTime && own == nil && pairs.String() != "UTC":
		return recon.Usagef("%[1]s.timezone: missing; %[2]s is a time with no zone, so say which it is in, as in \"timezone: UTC\" or \"timezone: %[3]s\" under %[1]s",
			r.side, c.Written, pairs)
	case c.Kind == WallTime:
		c.clock = newClock(c.Type, own)
	case c.Kind == Instant:
		c.clock = newClock(c.Type, nil)
	case c.dates:
		c.clock, err = r.epochClock(ctx, c)
	}
	return err
}

// epochClock tells a number's unit from the size of some values. Seconds reach 1e11 only in the year 5138.
func (r *Reader) epochClock(ctx context.Context, c *Column) (*clock, error) {
	const sampled = 1000
	ends, err := r.all(ctx, fmt.Sprintf("SELECT min(n), max(n) FROM (SELECT %[1]s AS n FROM %[2]s WHERE %[3]s AND %[1]s >= 1000000 LIMIT %[4]d) AS sample",
		c.sql, r.from, r.where, sampled))
	if err != nil {
		return nil, err
	}
	places := func(text string) (n int) {
		for value, _ := strconv.ParseFloat(text, 64); value >= 1e11 && n < 9; value /= 1000 { // With no rows it is 0.
			n += 3
		}
		return n
	}
	least, most := places(ends[0][0]), places(ends[0][1])
	if least != most {
		return nil, recon.Usagef("%s: its numbers go from %s to %s, which is no one unit of time; map an expression that gives a time", c.key, ends[0][0], ends[0][1])
	}
	scale := most + c.Scale
	if c.Kind == Float64 || c.Kind == Decimal && !c.bounded() {
		scale = max(most, 6)
	}
	return &clock{perSecond: int64(math.Pow10(most)), scale: min(scale, 9)}, nil
}

func (r *Reader) role(role recon.Role) (parts []*Column) {
	for _, c := range r.Columns {
		if c.Role == role {
			parts = append(parts, c)
		}
	}
	return parts
}

// Filtered reports whether the side has a where.
func (r *Reader) Filtered() bool { return r.where != always }

func (r *Reader) occurred() *Column { return r.role(recon.OccurredAt)[0] }

// mentions reports whether some SQL may read a column.
func mentions(sql, column string) bool {
	return slices.ContainsFunc(sqllex.Tokens(sql), func(token string) bool { return strings.EqualFold(strings.Trim(token, "`\""), column) })
}

// Describe says what a plan must know of the source.
func (r *Reader) Describe() planner.Copy {
	about := planner.Copy{Dialect: r.server.Dialect(), Columns: map[string]recon.Roles{}, TimeIndexed: r.catalog.isView, WallTime: r.occurred().Kind == WallTime}
	for name := range r.Types {
		about.Columns[name] = nil
		for _, c := range r.Columns {
			if c.Role != "" && mentions(c.sql, name) {
				about.Columns[name] = append(about.Columns[name], c.Role)
			}
		}
	}
	inID := func(name string) bool {
		return name != "" && slices.ContainsFunc(r.role(recon.EventID), func(c *Column) bool { return c.name == name })
	}
	for _, index := range r.catalog.indexes {
		// The side's where is taken to fix the columns that it names.
		rest := slices.DeleteFunc(slices.Clone(index.columns), func(name string) bool { return name != "" && mentions(r.where, name) && about.Columns[name] == nil })
		if len(rest) > 0 {
			about.KeepsLastState = about.KeepsLastState || index.unique && !slices.ContainsFunc(rest, func(name string) bool { return !inID(name) })
			about.TimeIndexed = about.TimeIndexed || rest[0] == r.occurred().name
		}
	}
	if engine := r.catalog.engineWithoutSnapshots; engine != "" {
		about.Warnings = append(about.Warnings, fmt.Sprintf("The %s's engine is %s, which has no snapshots, so a row that changes while it is read may count twice or not at all.", r.side, engine))
	}
	return about
}
