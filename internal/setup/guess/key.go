package guess

import (
	"cmp"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

func (g *guesser) key() {
	found, clicks := g.find(eventIDs, column.fitsID), g.find(plain[recon.ClickID], column.fitsID)
	bestPair(&found, keyCost)
	bestPair(&clicks, func(s, r column) int { return costIf(squash(s.name) != squash(r.name)) })
	clicked := len(clicks.Sender) > 0 && len(clicks.Receiver) > 0
	keyed := len(found.Sender) > 0 && len(found.Receiver) > 0
	if shared := sharedIDs(g.free, g.confirms); len(shared) > 0 {
		best := shared[0].Sides
		g.matches = matchesOf(best)
		g.trim(recon.Sender, best.Sender, best.Receiver)
		g.trim(recon.Receiver, best.Receiver, best.Sender)
		// A click's ID is shared too where the key needs both it and a transaction's.
		if !clicked || !keyed || !needClick(found.Sender[0], found.Receiver[0]) || g.sameText(found.Sender[0], found.Receiver[0]) == 0 {
			g.takeShared(best, found)
			return
		}
	}
	for _, side := range recon.BothSides {
		own, click := *found.Of(side), *clicks.Of(side)
		switch {
		case clicked && (!keyed || cannotMatch(found.Sender[0], found.Receiver[0])):
			// The column stays free, to be the click ID too.
			g.add(side, Choice{Role: recon.EventID, SQL: click[0].sql(), Others: own.names(), Doubt: ClickAsKey})
		case len(own) == 0:
			g.add(side, Choice{Role: recon.EventID, Others: g.free.Of(side).ranked(anyName, column.fitsID).names()})
		case clicked && needClick(found.Sender[0], found.Receiver[0]):
			c := g.take(side, recon.EventID, own)
			c.SQL, c.Doubt = append(click[0].sql(), own[0].sql()...), KeyWithinClick
		case rowIDs.has(own[0].name):
			g.take(side, recon.EventID, own).Doubt = RowID
		default:
			g.take(side, recon.EventID, own)
		}
		if c := g.choice(side, recon.EventID); len(g.matches) == 0 && (g.file(recon.Sender) != nil || g.file(recon.Receiver) != nil) {
			c.Doubt = cmp.Or(c.Doubt, NoSharedIDs)
		}
	}
}

// takeShared makes the key of two columns that have the same IDs.
func (g *guesser) takeShared(best recon.Sides[column], found recon.Sides[columns]) {
	lead(&found, best)
	for _, side := range recon.BothSides {
		// A receiver may keep any ID as its sub ID, so the sender's name tells what it is.
		if own := *found.Of(side); plain[recon.ClickID].rank(best.Sender.name) >= 0 {
			g.add(side, Choice{Role: recon.EventID, SQL: own[0].sql(), Others: own[1:].names(), Doubt: ClickAsKey})
		} else {
			g.take(side, recon.EventID, own)
		}
	}
}

// keyCost prefers a name that both tables have, unless any table might have it.
func keyCost(s, r column) int {
	shared := squash(s.name) == squash(r.name) && !rowIDs.has(s.name)
	return costIf(!shared && !needClick(s, r)) + 4*costIf(cannotMatch(s, r))
}

func cannotMatch(s, r column) bool {
	return s.is(planner.KindUUID) && r.is(planner.KindInteger) || s.is(planner.KindInteger) && r.is(planner.KindUUID)
}

// needClick reports whether both are a tracker's transaction IDs. Against an ID of the whole event, one is that ID.
func needClick(s, r column) bool {
	transaction := func(c column) bool {
		return withinClick.has(c.name) || names("transaction_id txn_id trans_id").has(c.name)
	}
	return transaction(s) && transaction(r) && (withinClick.has(s.name) || withinClick.has(r.name))
}
