package source

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/suggest"
)

// Inspect holds a pair against its two tables and returns its plan.
func Inspect(ctx context.Context, conns exec.Conns, pair config.Pair) (*planner.Plan, error) {
	plan, err := inspect(ctx, conns, pair)
	return plan, pair.NameStages(err)
}

func inspect(ctx context.Context, conns exec.Conns, pair config.Pair) (*planner.Plan, error) {
	var schemas recon.Sides[planner.Schema]
	// One after the other, so that the same mistake always gets the same message.
	for _, side := range pair.Given() {
		if table, copied := conns.Copy(side).(*tableCopy); copied {
			*schemas.Of(side) = table.schema()
			continue
		}
		var err error
		if *schemas.Of(side), err = inspectSide(ctx, *conns.Of(side), side, pair.Roles(), *pair.Sides.Of(side)); err != nil {
			return nil, err
		}
	}
	plan, err := planner.New(pair, schemas)
	if err != nil {
		return nil, err
	}
	if sameCopy(conns) || conns.Sender == conns.Receiver && reflect.DeepEqual(schemas.Sender, schemas.Receiver) && pair.Sides.Sender.Where == pair.Sides.Receiver.Where {
		plan.Warnings = append(plan.Warnings, "Both sides read the same rows and columns of one table, so a match proves nothing: check table and where.")
	}
	if conns.CrossServer() {
		if err := compareServers(ctx, conns, plan); err != nil {
			return nil, err
		}
	}
	if conf := pair.DeliveryLog; conf != nil {
		schema, err := inspectSide(ctx, conns.For(recon.DeliveryLog), recon.DeliveryLog, recon.LogRoles, *conf)
		if err != nil {
			return nil, err
		}
		if err := plan.AddLog(*conf, schema); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func sameCopy(conns exec.Conns) bool {
	sender, _ := conns.Copy(recon.Sender).(*tableCopy)
	receiver, _ := conns.Copy(recon.Receiver).(*tableCopy)
	return sender != nil && receiver != nil && sender.origin == receiver.origin
}

func inspectSide(ctx context.Context, conn *exec.Conn, side recon.Side, roles recon.RoleList, conf config.Side) (planner.Schema, error) {
	info, err := findTable(ctx, conn, side, conf.Table)
	if err != nil {
		return planner.Schema{}, err
	}
	schema := planner.Schema{
		Table: info.Name, Engine: info.Engine, Stores: info.Engine, Spread: planner.Opaque(info.Engine),
		SortingKey: info.SortingKey, PrimaryKey: info.PrimaryKey, Rights: conn.Rights(),
	}
	columns, err := exec.Map(ctx, conn, planner.Columns(info.Name))
	if err != nil {
		return schema, err
	}
	schema.Columns = columns
	if err := findReplicas(ctx, conn, side, &schema, *info); err != nil {
		return schema, err
	}
	t := table{conn, info.Name, columns}
	if schema.Roles, err = t.mapRoles(ctx, side, roles.Names(), conf); err != nil {
		return schema, err
	}
	if err := t.checkFilter(ctx, side, conf.Where); err != nil || side == recon.DeliveryLog {
		return schema, err
	}
	if err := findStores(ctx, conn, &schema, *info, conf.Where); err != nil || side != recon.Receiver {
		return schema, err
	}
	return schema, testRowIDs(ctx, conn, &schema)
}

func (t table) checkFilter(ctx context.Context, side recon.Side, where recon.SQL) error {
	if where == "" {
		return nil
	}
	key := string(side) + ".where"
	whereType, err := t.typeOf(ctx, key, where)
	if err == nil && !planner.IsCondition(whereType) {
		err = recon.Usagef("%s: it gives a %s; write a condition such as partner = 'acme'", key, whereType)
	}
	return err
}

func findTable(ctx context.Context, conn *exec.Conn, side recon.Side, table config.Table) (*planner.Definition, error) {
	info, err := conn.Table(ctx, table)
	if err == nil && info == nil {
		err = noSuchTable(ctx, conn, side, table)
	}
	return info, err
}

func noSuchTable(ctx context.Context, conn *exec.Conn, side recon.Side, table config.Table) error {
	names, err := exec.All(ctx, conn, planner.TableNames())
	if err != nil {
		return err
	}
	if closest, ok := suggest.Closest(table.String(), names); ok {
		return recon.Usagef("%s.table: no table %s that this user may read; did you mean %q?", side, table, closest)
	}
	return recon.Usagef("%s.table: no table %s that this user may read; write it as database.table, and grant SELECT on it", side, table)
}

type table struct {
	conn    *exec.Conn
	name    planner.TableName
	columns map[string]string
}

func (t table) mapRoles(ctx context.Context, side recon.Side, known recon.Roles, conf config.Side) (map[recon.Role][]planner.Expression, error) {
	roles := planner.MapRoles(conf, known, t.columns)
	for _, role := range known {
		key := fmt.Sprintf("%s.columns.%s", side, role)
		if len(roles[role]) == 0 && role.Required() {
			return nil, planner.NoSuchColumn(key, string(role), t.name, t.columns)
		}
		for i, expression := range roles[role] {
			var err error
			if expression.Type == "" {
				if expression.Type, err = t.typeOf(ctx, key, expression.SQL); err != nil {
					return nil, err
				}
			}
			if roles[role][i], err = WithDigits(ctx, t.conn, t.name, role, expression); err != nil {
				return nil, err
			}
		}
	}
	return roles, nil
}

func (t table) typeOf(ctx context.Context, key string, expression recon.SQL) (string, error) {
	columnType, err := t.conn.TypeOf(ctx, t.name, expression)
	switch {
	case errors.Is(err, exec.ErrNoColumn) && planner.IsName(expression):
		return "", planner.NoSuchColumn(key, string(expression), t.name, t.columns)
	case errors.Is(err, recon.ErrUsage):
		return "", recon.Usagef("%s: ClickHouse cannot use this SQL on %s, so correct it: %w", key, t.name, err)
	default:
		return columnType, err
	}
}
