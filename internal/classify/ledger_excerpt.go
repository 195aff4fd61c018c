package classify

import "whrecon/internal/recon"

// Excerpt returns a copy of so many hours from first on, numbered from 0.
func (b *LedgerBuilder) Excerpt(first, hours recon.Hour) *LedgerBuilder {
	excerpt := NewLedgerBuilder(b.rules)
	for e, rows := range b.entries {
		if e.hour >= first && e.hour < first+hours {
			excerpt.Add(e.hour-first, e.side, e.class, *rows)
		}
	}
	return excerpt
}
