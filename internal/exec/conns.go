package exec

import (
	"context"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// Conns are a pair's connections. Tables on one server share one.
type Conns struct {
	recon.Sides[*Conn]
	// Log is nil when the delivery log is on the sender's server.
	Log *Conn
	// Later and Earlier are the other stages of a hop's funnel, the nearest first.
	Later, Earlier []Stage
}

// Stage is a stage of a funnel that is not one of a hop's sides.
type Stage struct {
	Name string
	// Open pairs a later stage with the hop's sender, and an earlier one with its receiver.
	Open func() (OpenPair, error)
}

// OpenPair is a pair that is connected and inspected.
type OpenPair struct {
	Conns Conns
	Plan  *planner.Plan
}

// For returns the connection of a side or of the delivery log.
func (c Conns) For(side recon.Side) *Conn {
	switch {
	case side == recon.Receiver:
		return c.Receiver
	case side == recon.DeliveryLog && c.Log != nil:
		return c.Log
	default:
		return c.Sender
	}
}

// CrossServer reports whether no one query can read both sides.
func (c Conns) CrossServer() bool { return c.Sender != c.Receiver }

// Run runs a request on its side's server. The sender's server runs one that reads both sides.
func (c Conns) Run(ctx context.Context, r Request) (Cost, error) { return c.For(r.Side).Run(ctx, r) }
