package source

import (
	"context"
	"errors"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// Describe returns a table's full name and the type of each column that the user may read.
func Describe(ctx context.Context, conn *exec.Conn, side recon.Side, table config.Table) (config.Table, map[string]string, error) {
	info, err := findTable(ctx, conn, side, table)
	if err != nil {
		return table, nil, err
	}
	columns, err := exec.Map(ctx, conn, planner.Columns(info.Name))
	return config.Table(info.Name), columns, err
}

// InspectLog holds a delivery log against its table, whatever the state of the pair's sides.
func InspectLog(ctx context.Context, conn *exec.Conn, conf config.Side) error {
	schema, err := inspectSide(ctx, conn, recon.DeliveryLog, recon.LogRoles, conf)
	if err != nil {
		return err
	}
	return planner.CheckLog(conf, schema)
}

// WithDigits reads a few values of a number that stands for a time, since only they show its unit.
func WithDigits(ctx context.Context, conn *exec.Conn, table planner.TableName, role recon.Role, e planner.Expression) (planner.Expression, error) {
	if !planner.NumberAsTime(role, e) {
		return e, nil
	}
	var err error
	e.Digits, err = exec.One(ctx, conn, planner.Digits(table, e.SQL))
	if errors.Is(err, exec.ErrOverLimit) {
		return e, nil // the advice then suits any unit
	}
	return e, err
}

// SenderFields checks the extra fields of a redeliver block against the sender's table, and returns their SQL.
func SenderFields(ctx context.Context, conns exec.Conns, plan *planner.Plan, fields []config.Field) (expressions []recon.SQL, err error) {
	if table, copied := conns.Copy(recon.Sender).(*tableCopy); copied {
		return table.addFields(ctx, fields)
	}
	conn := conns.Sender
	sender := table{conn: conn, name: plan.SenderTable()}
	if sender.columns, err = exec.Map(ctx, conn, planner.Columns(sender.name)); err != nil {
		return nil, err
	}
	for _, field := range fields {
		if _, isColumn := sender.columns[string(field.SQL)]; isColumn {
			field.SQL = planner.Identifier(string(field.SQL))
		}
		if _, err := sender.typeOf(ctx, "redeliver.fields."+field.Name, field.SQL); err != nil {
			return nil, err
		}
		expressions = append(expressions, field.SQL)
	}
	return expressions, nil
}
