package check

import (
	"context"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

type servers map[string]*exec.Conn

func (s servers) close() {
	for _, conn := range s {
		if conn != nil {
			_ = conn.Close() // nothing was written
		}
	}
}

func dsnPlace(pair config.Pair, side recon.Side, conf config.Side) place {
	if conf.DSN.IsSet() {
		return inPair(pair, string(side), "dsn")
	}
	return topLevel("warehouse", "dsn")
}

// connect tries a server once, however many tables it holds. It returns nil for one that failed.
func (c *checker) connect(ctx context.Context, pair config.Pair, side recon.Side, conf config.Side) (conn *exec.Conn) {
	at := dsnPlace(pair, side, conf)
	server, err := c.Config.Warehouse.For(side, conf)
	if known, tried := c.servers[server.DSN.Reveal()]; tried && err == nil {
		return known
	}
	c.try(at, func() (string, error) {
		if err != nil {
			return "", err
		}
		conn, err = exec.Connect(ctx, server)
		c.servers[server.DSN.Reveal()] = conn
		if err != nil {
			return "", err
		}
		return "logged in to ClickHouse " + conn.Version(), nil
	})
	if conn != nil {
		c.profile(at, conn.Limits())
	}
	return conn
}

func (c *checker) profile(at place, limits []exec.Limit) {
	var loud []string
	for _, limit := range limits {
		setting := limit.Name + " = " + limit.Value
		if limit.Mode == "" {
			loud = append(loud, setting)
			continue
		}
		c.warn(at.pair, report.Hazard{Code: report.HazardProfile, Subject: setting, Mode: limit.Mode, Edits: []report.Edit{{Key: at.key}}})
	}
	if len(loud) > 0 {
		c.note(at.pair, "The profile of the user in %s sets %s. A drill that needs more fails with exit code 3.", at.name, strings.Join(loud, ", "))
	}
}
