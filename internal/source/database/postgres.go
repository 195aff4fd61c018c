package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"whrecon/internal/config"
	"whrecon/internal/planner"
)

type postgres struct {
	conn *pgconn.PgConn
	// rowSecurity accepts that the table's policies hide rows.
	rowSecurity bool
}

// connectPostgres returns a driver even with an error, so that this can be explained.
func connectPostgres(ctx context.Context, l login) (*postgres, error) {
	p := &postgres{rowSecurity: l.options["row_security"] == "on"}
	conf, err := l.config()
	if err == nil {
		p.conn, err = pgconn.ConnectConfig(ctx, conf)
	}
	// The driver has no type for this error.
	if err != nil && len(conf.Fallbacks) == 0 && strings.Contains(err.Error(), "server refused TLS") {
		err = errNoTLS
	}
	return p, err
}

func (p *postgres) each(ctx context.Context, sql string, visit func(row [][]byte) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows := p.conn.ExecParams(ctx, sql, nil, nil, nil, nil)
	var err error
	for err == nil && rows.NextRow() {
		err = visit(rows.Values())
	}
	if err != nil {
		// Otherwise Close would read the rest.
		stop()
	}
	_, ended := rows.Close()
	return cmp.Or(err, ended)
}

var postgresKinds = map[uint32]Kind{
	pgtype.Int2OID: Integer, pgtype.Int4OID: Integer, pgtype.Int8OID: Integer, pgtype.NumericOID: Decimal,
	pgtype.Float4OID: Float32, pgtype.Float8OID: Float64, pgtype.BoolOID: Bool, pgtype.UUIDOID: UUID, pgtype.ByteaOID: HexBytes,
	pgtype.TimestamptzOID: Instant, pgtype.TimestampOID: WallTime, pgtype.DateOID: Date,
	pgtype.TextOID: Text, pgtype.VarcharOID: Text, moneyOID: Money,
}

const moneyOID = 790

func (p *postgres) describe(ctx context.Context, sql string) ([]Type, error) {
	// It is run, since only then are rights checked.
	rows := p.conn.ExecParams(ctx, sql, nil, nil, nil, nil)
	var types []Type
	for _, field := range rows.FieldDescriptions() {
		t := Type{Kind: postgresKinds[field.DataTypeOID], Bits: 8 * int(field.DataTypeSize)}
		switch modifier := int(field.TypeModifier); {
		case t.isTime() && modifier < 0:
			t.Scale = 6
		case t.isTime():
			t.Scale = modifier
		case t.Kind == Decimal && modifier >= 4:
			t.Digits, t.Scale = (modifier-4)>>16, (modifier-4)&0xffff
		}
		types = append(types, t)
	}
	_, err := rows.Close()
	return types, err
}

func (*postgres) refusal(err error) (state, message string, ok bool) {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return "", "", false
	}
	message = refused.Message
	if refused.Routine == "check_enable_rls" {
		message += "; a row that it hides would look lost, so give the user BYPASSRLS, or add row_security=on to the DSN if the policy shows all of the pair's rows"
	}
	return refused.Code, message, true
}

func (p *postgres) close() {
	if p.conn != nil {
		ctx, stop := context.WithTimeout(context.Background(), time.Second)
		defer stop()
		_ = p.conn.Close(ctx) // Nothing was written.
	}
}

// begin sets nothing beyond the transaction, since a pool may give the session to another client.
func (p *postgres) begin() []string {
	var settings []string
	for _, setting := range [][2]string{
		{"timezone", "UTC"}, {"datestyle", "ISO"}, {"extra_float_digits", "3"}, {"bytea_output", "hex"}, {"standard_conforming_strings", "on"},
		// Compiling a long list of IDs takes longer than using it.
		{"jit", "off"},
		// When it is off, a policy that would hide rows is an error.
		{"row_security", strconv.FormatBool(p.rowSecurity)},
	} {
		settings = append(settings, fmt.Sprintf("set_config('%s', '%s', true)", setting[0], setting[1]))
	}
	return []string{"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY", "SELECT " + strings.Join(settings, ", ")}
}

func (p *postgres) about(context.Context, *Snapshot) (product, version string, err error) {
	version, _, _ = strings.Cut(p.conn.ParameterStatus("server_version"), " ")
	return "PostgreSQL", version, nil
}

// behind goes by the last transaction that a standby has replayed. That is old if the primary is quiet too, so one that is
// connected and has replayed all that it got passes. Without pg_read_all_stats the status is NULL, and the row alone must do.
func (*postgres) behind(ctx context.Context, s *Snapshot) (string, error) {
	if standby, err := s.one(ctx, "SELECT pg_is_in_recovery()"); standby != "t" {
		return "", err
	}
	return s.one(ctx, fmt.Sprintf(`SELECT CASE
		WHEN now() - pg_last_xact_replay_timestamp() <= interval '%d seconds' THEN ''
		WHEN NOT EXISTS (SELECT FROM pg_stat_wal_receiver WHERE coalesce(status, 'streaming') = 'streaming') THEN 'is not connected to its primary'
		WHEN pg_last_wal_replay_lsn() >= pg_last_wal_receive_lsn() THEN ''
		ELSE coalesce('has a delay of ' || date_trunc('second', now() - pg_last_xact_replay_timestamp()), 'has an unknown delay') END`,
		planner.MaxReplicaDelay/time.Second))
}

func (p *postgres) catalog(ctx context.Context, s *Snapshot, table config.Table) (*catalog, error) {
	// A name is taken as it is written, and else in lower case, as SQL without quotes would.
	name := qualified(p, table)
	found, err := s.all(ctx, fmt.Sprintf(`SELECT c.oid, n.nspname, c.relname, c.relkind, c.reltuples::bigint
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = coalesce(to_regclass(%s), to_regclass(%s))`,
		literal(name), literal(strings.ToLower(name))))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	oid, kind := found[0][0], found[0][3]
	c := &catalog{name: config.Table{Database: found[0][1], Name: found[0][2]}, isView: kind == "v" || kind == "f", rows: -1}
	if kind == "r" {
		c.rows, _ = strconv.ParseInt(found[0][4], 10, 64) // It is a bigint.
	}
	columns, err := s.all(ctx, fmt.Sprintf(`SELECT attname FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
		AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum`, oid))
	if err != nil {
		return nil, err
	}
	for _, row := range columns {
		c.columns = append(c.columns, row[0])
	}
	parts, err := s.all(ctx, fmt.Sprintf(`SELECT i.indexrelid, i.indisunique AND i.indisvalid AND i.indpred IS NULL, a.attname
		FROM pg_index i CROSS JOIN unnest(i.indkey) WITH ORDINALITY k(number, place)
		LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
		WHERE i.indrelid = %s AND k.place <= i.indnkeyatts ORDER BY 1, k.place`, oid))
	for _, part := range parts {
		c.addToIndex(part[0], part[1] == "t", part[2])
	}
	return c, err
}

func (*postgres) tableNames() string {
	return "SELECT table_schema || '.' || table_name FROM information_schema.tables WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"
}

func (*postgres) quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (*postgres) selected(sql string, t Type) string {
	switch t.Kind {
	case Other:
		// The cast drops the padding of a char(n).
		return sql + "::text"
	case Money:
		return sql + "::numeric"
	default:
		return sql
	}
}

// text takes the collation "C", in which only ASCII letters have a lower case.
func (*postgres) text(sql string, _ Type) string { return sql + `::text COLLATE "C"` }

func (p *postgres) loose(sql string, t Type) string {
	return fmt.Sprintf("btrim(translate(lower(%s), %s, ''), '0')", p.text(sql, t), literal(dropped))
}

func (p *postgres) unusual(sql string, t Type) string { return p.text(sql, t) + ` ~ '[^ -~]|\\'` }

func (*postgres) quarterHour(sql string) string {
	return fmt.Sprintf("floor(date_part('epoch', %s) / 900)::bigint", sql)
}

func (*postgres) divided(sql string, by int64) string {
	return fmt.Sprintf("div(%s::numeric, %d)", sql, by)
}

func (*postgres) checksum(values []string) string {
	return fmt.Sprintf(`sum(hashtextextended(ROW(%s)::text COLLATE "C", 0))`, strings.Join(values, ", "))
}
