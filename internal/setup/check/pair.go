package check

import (
	"context"
	"fmt"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/exec"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver"
	"whrecon/internal/report"
	"whrecon/internal/setup/advise"
	"whrecon/internal/source"
	"whrecon/internal/source/database"
)

const noServer = "its server could not be used"

// pair tries each table alone, so that one's mistake does not hide another's, and then all together.
func (c *checker) pair(ctx context.Context, subject Subject) {
	pair, sound := subject.Pair, true
	for _, side := range pair.Given() {
		if pair.Sides.Of(side).File == nil {
			sound = c.table(ctx, pair, side) && sound
		}
	}
	if pair.DeliveryLog != nil && !c.log(ctx, pair) {
		pair.DeliveryLog = nil
	}
	var sides *source.Source
	var plan *planner.Plan
	whole := place{pair.Name, "pair", pair.Key()}
	if !sound {
		c.files(ctx, pair)
		c.skip(whole, "fix the side that failed first")
		return
	}
	sound = c.try(whole, func() (detail string, err error) {
		if sides, err = open(ctx, c.Config.Warehouse, pair); err != nil {
			return "", err
		}
		if plan, err = source.Inspect(ctx, sides.Conns, sides.Pair); err != nil {
			return "", err
		}
		for _, side := range pair.Files() {
			c.try(inPair(pair, string(side)), func() (string, error) { return plan.Source(side).Table + " can be read", nil })
		}
		return fmt.Sprintf("compares the %s of %s", map[recon.Mode]string{recon.History: "history", recon.Current: "current state"}[plan.Rules.Mode], plan.Rules.Compared), nil
	})
	if sides != nil {
		defer sides.Close()
	}
	if !sound {
		return
	}
	c.remarks(pair, plan)
	c.storage(ctx, advise.Pair{Pair: sides.Pair, Plan: plan}, sides.Conns, subject.Now)
	c.redeliver(ctx, sides)
	c.sample(ctx, advise.Pair{Pair: sides.Pair, Plan: plan}, sides.Conns, subject.Now)
}

func open(ctx context.Context, warehouse config.Warehouse, pair config.Pair) (*source.Source, error) {
	if side := pair.OnlySide(); side != "" {
		return source.OpenSide(ctx, warehouse, pair, side)
	}
	return source.Open(ctx, warehouse, pair)
}

// only is a pair's one side, with nothing else that could fail.
func only(pair config.Pair, side recon.Side) config.Pair {
	*pair.Sides.Of(side.Other()), pair.DeliveryLog = config.Side{}, nil
	return pair
}

func (c *checker) table(ctx context.Context, pair config.Pair, side recon.Side) bool {
	if server, other := c.otherDatabase(side, *pair.Sides.Of(side)); other {
		return c.copiedTable(ctx, server, pair, side)
	}
	at, conn := inPair(pair, string(side)), c.connect(ctx, pair, side, *pair.Sides.Of(side))
	if conn == nil {
		c.skip(at, noServer)
		return false
	}
	return c.try(at, func() (string, error) {
		plan, err := source.Inspect(ctx, exec.Conns{Sides: recon.Sides[*exec.Conn]{Sender: conn, Receiver: conn}}, only(pair, side))
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s (%s) has its columns", plan.Source(side).Table, plan.Source(side).Engine), nil
	})
}

// otherDatabase returns a table's server, and reports whether that is PostgreSQL or MySQL.
func (c *checker) otherDatabase(side recon.Side, conf config.Side) (config.Warehouse, bool) {
	server, err := c.Config.Warehouse.For(side, conf)
	return server, err == nil && server.Dialect() != recon.ClickHouse
}

func (c *checker) copiedTable(ctx context.Context, server config.Warehouse, pair config.Pair, side recon.Side) bool {
	at := inPair(pair, string(side))
	var snapshot *database.Snapshot
	loggedIn := c.try(dsnPlace(pair, side, *pair.Sides.Of(side)), func() (_ string, err error) {
		if snapshot, err = database.Connect(ctx, server); err != nil {
			return "", err
		}
		return "logged in to " + snapshot.Product + " " + snapshot.Version, nil
	})
	if !loggedIn {
		c.skip(at, noServer)
		return false
	}
	defer snapshot.Close()
	return c.try(at, func() (string, error) {
		reader, err := snapshot.Reader(ctx, pair, side)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s (%s) has its columns", reader.Name, snapshot.Product), nil
	})
}

// files tries those of a pair that cannot be opened whole.
func (c *checker) files(ctx context.Context, pair config.Pair) {
	for _, side := range pair.Files() {
		c.try(inPair(pair, string(side)), func() (string, error) {
			alone, err := open(ctx, c.Config.Warehouse, only(pair, side))
			if err != nil {
				return "", err
			}
			alone.Close()
			return pair.Sides.Of(side).File.Label + " can be read", nil
		})
	}
}

func (c *checker) log(ctx context.Context, pair config.Pair) bool {
	at, log := inPair(pair, string(recon.DeliveryLog)), *pair.DeliveryLog
	if !pair.Has(recon.Sender) {
		c.skip(at, "it is read only with a sender")
		return false
	}
	side, beside := recon.Sender, pair.Sides.Sender
	if log.DSN.IsSet() {
		side, beside = recon.DeliveryLog, log
	}
	if _, other := c.otherDatabase(side, beside); other {
		return c.try(at, func() (string, error) { return "", config.ErrLogOutsideClickHouse })
	}
	conn := c.connect(ctx, pair, side, beside)
	if conn == nil {
		c.skip(at, noServer)
		return false
	}
	return c.try(at, func() (string, error) {
		return log.Table.String() + " has its columns", source.InspectLog(ctx, conn, log)
	})
}

// remarks passes on what every drill of the pair will say.
func (c *checker) remarks(pair config.Pair, plan *planner.Plan) {
	if ignored := plan.NotCompared.Among(pair.Ignore...); len(ignored) > 0 {
		c.note(pair.Name, "Ignored, and so not compared: %s.", ignored)
	}
	if columns := plan.UncomparedColumns(); len(columns) > 0 {
		c.note(pair.Name, "On both sides, but not compared: %s. The pair's custom_roles can add them.", strings.Join(columns, ", "))
	}
	for _, note := range plan.Notes {
		c.note(pair.Name, "%s", note)
	}
	for _, warning := range plan.Warnings {
		// That one comes again, with its line, from advise.
		if !strings.Contains(warning, "final is false") {
			c.warn(pair.Name, report.Hazard{Code: report.HazardOther, Subject: warning, Edits: []report.Edit{{Key: pair.Key()}}})
		}
	}
}

func (c *checker) redeliver(ctx context.Context, sides *source.Source) {
	if !sides.Pair.Has(recon.Sender) {
		return
	}
	if sides.Pair.Redeliver != nil {
		c.redeliverBlock(ctx, sides, sides.Pair, "redeliver")
	}
	for i, own := range sides.Pair.Values {
		if own.Redeliver != nil {
			c.redeliverBlock(ctx, sides, sides.Pair.ForValue(own.Values[0]), fmt.Sprintf("values[%d].redeliver", i))
		}
	}
}

func (c *checker) redeliverBlock(ctx context.Context, sides *source.Source, pair config.Pair, key string) {
	c.try(inPair(pair, key), func() (string, error) {
		carriesID, err := redeliver.Check(ctx, sides.Conns, pair)
		if err == nil && !carriesID {
			c.note(pair.Name, "What redeliver sends does not have the whole event_id. Unless another placeholder holds the ID, events will arrive under new ones.")
		}
		return "its secrets and placeholders are in order; nothing was sent", err
	})
}
