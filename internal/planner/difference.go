package planner

import (
	"cmp"

	"whrecon/internal/recon"
)

// Difference is a row of an anti-join: an ID whose rows differ between the sides, unless EarlierAt is set.
type Difference struct {
	Key uint64
	// Even is set when both sides have as many rows of the ID. A join of current states does not set it.
	Even bool
	// Hour is set only by a join of current states.
	Hour recon.Hour
	// EarlierAt is set when the sides share the current state. It names the side that has earlier versions too.
	EarlierAt recon.Side
	// Superseded sums the earlier versions of many IDs, and takes the place of Key. A join across servers does not set it.
	Superseded *Superseded
}

// Superseded sums one side's earlier versions of events whose current state both sides share.
type Superseded struct {
	Hour        recon.Hour
	Side        recon.Side
	CurrencyKey uint64
	Rows        uint64
	Fingerprint recon.Fingerprint
	Amounts     Amounts
}

// supersededColumns is a Superseded as the server sends it.
type supersededColumns struct {
	hour                           int32
	currencyKey, rows, fingerprint uint64
	amount                         string
}

func (c *supersededColumns) decode(side recon.Side, money moneySums) (Superseded, error) {
	amounts, err := money.parse(c.amount)
	return Superseded{recon.Hour(c.hour), side, c.currencyKey, c.rows, recon.Fingerprint(c.fingerprint), amounts}, err
}

// sideBits has 1 for the sender and 2 for the receiver.
type sideBits uint8

func (b sideBits) side() recon.Side {
	switch {
	case b == 0:
		return ""
	case b&1 != 0:
		return recon.Sender
	default:
		return recon.Receiver
	}
}

// readAntiJoin reads the columns of queries.AntiJoin.
func readAntiJoin(s Statement) Query[Difference] {
	var key uint64
	var sent, received uint32
	return scanInto(s, func() (Difference, error) { return Difference{Key: key, Even: sent == received}, nil }, &key, &sent, &received)
}

// readAntiJoinCurrent reads the columns of queries.AntiJoinCurrent.
func readAntiJoinCurrent(money moneySums, s Statement) Query[Difference] {
	var settled uint8
	var key uint64
	var sides sideBits
	var c supersededColumns
	return scanInto(s, func() (Difference, error) {
		if settled == 0 {
			return Difference{Key: key, Hour: recon.Hour(c.hour)}, nil
		}
		sums, err := c.decode(cmp.Or(sides.side(), recon.Receiver), money)
		if sums.Side == recon.Receiver {
			// The server subtracts the receiver's sums from the sender's.
			sums.Fingerprint = -sums.Fingerprint
			sums.Amounts.negate()
		}
		return Difference{Hour: sums.Hour, EarlierAt: sums.Side, Superseded: &sums}, err
	}, &settled, &key, &c.hour, (*uint8)(&sides), &c.currencyKey, &c.rows, &c.fingerprint, &c.amount)
}
