package tracker

import (
	"fmt"
	"strings"
)

// The tables that Load makes for the config to name.
const (
	SenderTable   = "sent"
	ReceiverTable = "received"
)

// maxLateness is the documented default of max_lateness.
const maxLateness = 30 * oneDay

// Config has the keys of a pair and of its sides, in YAML's flow style.
type Config struct{ Pair, Sender, Receiver string }

// Config says only what the tables' owner must: whose rows count, and which roles the sides do not share.
func (s Shape) Config() Config {
	var ignored []string
	if s.Dating != ByEvent {
		ignored = append(ignored, "occurred_at")
	}
	if s.Versions == OwnVersions {
		ignored = append(ignored, "status_version")
	}
	c := Config{Pair: "ignore: [" + strings.Join(ignored, ", ") + "]"}
	if s.Versions == SharedVersion && (s.Sender.hidesThatItKeepsState() || s.Receiver.hidesThatItKeepsState()) {
		c.Pair += ", compare: current"
	}
	if s.Custom {
		c.Pair += ", " + customRoles
	}
	if s.Tolerance > 0 {
		c.Pair += fmt.Sprintf(", tolerance: 0.%02d", s.Tolerance)
	}
	ours := fmt.Sprintf(`where: "partner = '%s'"`, Ours)
	if s.Sharing != Unshared {
		c.Receiver = ours
	}
	if s.Sharing == BothShared {
		c.Sender = ours
	}
	return c
}

func (t Table) hidesThatItKeepsState() bool {
	return t.Keeps == Present && (t.Engine == MergeTree || t.Front == View)
}
