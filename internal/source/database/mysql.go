package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// mySQL is MySQL or MariaDB.
type mySQL struct {
	pool *sql.DB
	conn *sql.Conn
}

// connectMySQL returns a driver even with an error, so that this can be explained.
func connectMySQL(ctx context.Context, l login) (*mySQL, error) {
	m := &mySQL{}
	secure, err := l.config()
	if err != nil {
		return m, err
	}
	conf := mysql.NewConfig()
	conf.Net, conf.Addr, conf.User, conf.Passwd, conf.DBName = "tcp", l.address(), l.user, l.password, l.database
	conf.TLS, conf.AllowFallbackToPlaintext, conf.Logger = secure.TLSConfig, len(secure.Fallbacks) > 0, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(conf)
	if err != nil {
		return m, err
	}
	m.pool = sql.OpenDB(connector)
	if m.conn, err = m.pool.Conn(ctx); errors.Is(err, mysql.ErrNoTLS) {
		err = errNoTLS
	}
	return m, err
}

// query stops the statement before it closes the rows, which would otherwise be read to their end.
func (m *mySQL) query(ctx context.Context, statement string, read func(*sql.Rows) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows, err := m.conn.QueryContext(ctx, statement)
	if err != nil {
		return err
	}
	if err = read(rows); err != nil {
		stop()
	}
	return cmp.Or(err, rows.Err(), rows.Close())
}

func (m *mySQL) each(ctx context.Context, statement string, visit func(row [][]byte) error) error {
	return m.query(ctx, statement, func(rows *sql.Rows) error {
		names, err := rows.Columns()
		row, targets := make([][]byte, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = (*sql.RawBytes)(&row[i])
		}
		for err == nil && rows.Next() {
			if err = rows.Scan(targets...); err == nil {
				err = visit(row)
			}
		}
		return err
	})
}

var mySQLTypes = map[string]Type{
	"TINYINT": {Kind: Integer, Bits: 8}, "SMALLINT": {Kind: Integer, Bits: 16}, "YEAR": {Kind: Integer, Bits: 16},
	"MEDIUMINT": {Kind: Integer, Bits: 32}, "INT": {Kind: Integer, Bits: 32}, "BIGINT": {Kind: Integer, Bits: 64}, "BIT": {Kind: BitField},
	"DECIMAL": {Kind: Decimal}, "FLOAT": {Kind: Float32}, "DOUBLE": {Kind: Float64},
	"TIMESTAMP": {Kind: Instant}, "DATETIME": {Kind: WallTime}, "DATE": {Kind: Date}, "CHAR": {Kind: Text}, "VARCHAR": {Kind: Text},
	"BINARY": {Kind: Bytes}, "VARBINARY": {Kind: Bytes}, "TINYBLOB": {Kind: Bytes}, "BLOB": {Kind: Bytes}, "MEDIUMBLOB": {Kind: Bytes}, "LONGBLOB": {Kind: Bytes},
}

func (m *mySQL) describe(ctx context.Context, statement string) (types []Type, err error) {
	err = m.query(ctx, statement, func(rows *sql.Rows) error {
		columns, err := rows.ColumnTypes()
		for _, column := range columns {
			name, unsigned := strings.CutPrefix(column.DatabaseTypeName(), "UNSIGNED ")
			t := mySQLTypes[name]
			digits, scale, _ := column.DecimalSize()
			switch {
			case unsigned && t.Kind == Integer:
				t.Kind = Unsigned
			case t.Kind == Decimal:
				// The driver counts a place for the sign, which an unsigned decimal lacks.
				t.Digits, t.Scale = int(digits)+1, int(scale)
			case t.isTime():
				t.Scale = int(min(scale, 6))
			}
			types = append(types, t)
		}
		return err
	})
	return types, err
}

// The errors of MySQL whose SQLSTATE is not that of their kind.
var mySQLStates = map[uint16]string{
	1130: "28000", // the host may not connect
	3159: "28000", // the server asks for TLS
	1927: "08000", // the connection was killed
	4031: "08000", // the session was idle for too long
}

func (*mySQL) refusal(err error) (state, message string, ok bool) {
	refused, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return "", "", false
	}
	return cmp.Or(mySQLStates[refused.Number], string(refused.SQLState[:])), refused.Message, true
}

func (m *mySQL) close() {
	// Nothing was written.
	if m.conn != nil {
		_ = m.conn.Close()
	}
	if m.pool != nil {
		_ = m.pool.Close()
	}
}

// begin lifts sql_select_limit, which would end an answer early with no error.
func (*mySQL) begin() []string {
	return []string{
		"SET NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = 18446744073709551615, sql_auto_is_null = 0",
		"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT",
	}
}

func (*mySQL) about(ctx context.Context, s *Snapshot) (product, version string, err error) {
	text, err := s.one(ctx, "SELECT version()")
	version, _, _ = strings.Cut(text, "-")
	if strings.Contains(text, "MariaDB") {
		return "MariaDB", version, err
	}
	return "MySQL", version, err
}

// behind needs a right that few readers have. Without it, only a server that shows no sign of being a replica passes.
func (m *mySQL) behind(ctx context.Context, s *Snapshot) (why string, err error) {
	show, right, signs := "SHOW REPLICA STATUS", "REPLICATION CLIENT", "SELECT @@read_only"
	if s.Product == "MariaDB" {
		show, right = "SHOW ALL SLAVES STATUS", "SLAVE MONITOR"
		signs = "SELECT @@read_only NOT IN ('0', 'OFF') OR @@gtid_slave_pos != ''"
	}
	var denied bool
	err = s.limited(ctx, func(ctx context.Context) error {
		err := m.query(ctx, show, func(rows *sql.Rows) (err error) {
			why, err = replicaDelay(rows)
			return err
		})
		if state, _, _ := m.refusal(err); state == "42000" {
			denied, err = true, nil
		}
		return err
	})
	if !denied {
		return why, err
	}
	if replica, err := s.one(ctx, signs); replica != "1" {
		return "", err
	}
	return "", recon.Usagef("%s: %s may be a replica that is behind, and this user may not check that; run: GRANT %s ON *.* TO <user>",
		s.server.DSNKey(), s.name(), right)
}

// replicaDelay reads the status of each of a replica's sources.
func replicaDelay(rows *sql.Rows) (why string, err error) {
	names, err := rows.Columns()
	at := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "Seconds_Behind_") })
	var seconds sql.NullInt64
	targets := make([]any, len(names))
	for i := range targets {
		if targets[i] = new(sql.RawBytes); i == at {
			targets[i] = &seconds
		}
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		if delay := time.Duration(seconds.Int64) * time.Second; !seconds.Valid {
			why = "has stopped, or is not connected to its primary"
		} else if delay > planner.MaxReplicaDelay {
			why = "has a delay of " + delay.String()
		}
	}
	return why, err
}

func (m *mySQL) catalog(ctx context.Context, s *Snapshot, table config.Table) (*catalog, error) {
	schema := "database()"
	if table.Database != "" {
		schema = fmt.Sprintf("_utf8mb4 x'%x'", table.Database)
	}
	found, err := s.all(ctx, fmt.Sprintf(`SELECT t.table_schema, t.table_name, t.table_type, t.table_rows, t.engine, e.transactions
		FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
		WHERE t.table_schema = %s AND t.table_name = _utf8mb4 x'%x'`, schema, table.Name))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	c := &catalog{name: config.Table{Database: found[0][0], Name: found[0][1]}, isView: found[0][2] == "VIEW", declared: map[string]Kind{}}
	if c.rows, err = strconv.ParseInt(found[0][3], 10, 64); err != nil {
		c.rows = -1
	}
	if found[0][5] == "NO" {
		c.engineWithoutSnapshots = found[0][4]
	}
	columns, err := s.all(ctx, "SHOW COLUMNS FROM "+qualified(m, c.name))
	if err != nil {
		return nil, err
	}
	for _, row := range columns {
		c.columns = append(c.columns, row[0])
		if kind, special := map[string]Kind{"binary(16)": BinaryUUID, "uuid": UUID}[row[1]]; special {
			c.declared[row[0]] = kind
		}
	}
	parts, err := s.all(ctx, fmt.Sprintf(`SELECT index_name, non_unique, column_name FROM information_schema.statistics
		WHERE table_schema = %s AND table_name = _utf8mb4 x'%x' ORDER BY index_name, seq_in_index`, schema, table.Name))
	for _, part := range parts {
		c.addToIndex(part[0], part[1] == "0", part[2])
	}
	return c, err
}

func (*mySQL) tableNames() string {
	return "SELECT concat(table_schema, '.', table_name) FROM information_schema.tables WHERE table_schema != 'information_schema'"
}

func (*mySQL) quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (*mySQL) selected(sql string, t Type) string {
	switch t.Kind {
	case Float32:
		// A FLOAT's own text has only six digits.
		return sql + " + 0e0"
	case BitField:
		return "CAST(" + sql + " AS UNSIGNED)"
	case BinaryUUID:
		return "hex(" + sql + ")"
	default:
		return sql
	}
}

// text reads bytes as latin1, in which any are valid.
func (*mySQL) text(sql string, t Type) string {
	if t.Kind == Bytes {
		sql = "CONVERT(" + sql + " USING latin1)"
	}
	return "CONVERT(" + sql + " USING utf8mb4) COLLATE utf8mb4_bin"
}

func (m *mySQL) loose(sql string, t Type) string {
	sql = "CAST(lower(" + m.text(sql, t) + ") AS BINARY)"
	for _, c := range []byte(dropped) {
		sql = fmt.Sprintf("replace(%s, x'%02x', '')", sql, c)
	}
	return "trim(BOTH '0' FROM " + sql + ")"
}

// unusual spells the backslash in hex, since sql_mode decides how a literal does.
func (m *mySQL) unusual(sql string, t Type) string {
	return fmt.Sprintf("(%[1]s REGEXP '[^ -~]' OR instr(%[1]s, _utf8mb4 x'5c'))", m.text(sql, t))
}

func (*mySQL) quarterHour(sql string) string {
	return fmt.Sprintf("timestampdiff(MINUTE, '1970-01-01', %s) DIV 15", sql)
}

func (*mySQL) divided(sql string, by int64) string { return fmt.Sprintf("%s DIV %d", sql, by) }

func (*mySQL) checksum(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = "quote(CAST(" + value + " AS BINARY))"
	}
	return fmt.Sprintf("sum(CAST(conv(left(sha2(concat(%s), 256), 16), 16, 10) AS UNSIGNED))", strings.Join(quoted, ", ',', "))
}
