package recon

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
)

// RoleKind says what a role holds, and so how it is read, compared and written.
type RoleKind string

// The kinds of role.
const (
	KeyRole       RoleKind = "key"
	TimeRole      RoleKind = "time"
	VersionRole   RoleKind = "version"
	StatusRole    RoleKind = "status"
	MoneyRole     RoleKind = "money"
	DimensionRole RoleKind = "dimension"
	TextRole      RoleKind = "text"
)

// RoleSpec describes one role.
type RoleSpec struct {
	Name Role
	Kind RoleKind
	// Rung is the rung that groups by a dimension or a version. A new dimension
	// belongs to RungSources, because the stored formats fix those of RungCells.
	Rung Rung
	// Droppable marks a dimension by which a receiver may filter, so that the
	// loss of one of its values is tested for as a cause.
	Droppable bool
}

// RoleList is the roles of a pair, in the order in which files and reports show them.
type RoleList []RoleSpec

// DefaultRoles are the roles that every pair has.
var DefaultRoles = RoleList{
	{Name: EventID, Kind: KeyRole},
	{Name: OccurredAt, Kind: TimeRole},
	{Name: StatusVersion, Kind: VersionRole, Rung: RungSources},
	{Name: Status, Kind: StatusRole},
	{Name: AmountMinor, Kind: MoneyRole},
	{Name: Amount, Kind: MoneyRole},
	{Name: Currency, Kind: TextRole},
	{Name: EventType, Kind: DimensionRole, Rung: RungCells, Droppable: true},
	{Name: Geo, Kind: DimensionRole, Rung: RungCells, Droppable: true},
	{Name: SenderID, Kind: DimensionRole, Rung: RungSources},
	{Name: Campaign, Kind: DimensionRole, Rung: RungSources, Droppable: true},
	{Name: ClickID, Kind: TextRole},
	{Name: PayloadHash, Kind: TextRole},
	{Name: RecordedAt, Kind: TimeRole},
}

// CustomRole describes a role that a pair declares.
func CustomRole(name Role, kind RoleKind) RoleSpec {
	if kind == DimensionRole {
		return RoleSpec{Name: name, Kind: kind, Rung: RungSources, Droppable: true}
	}
	return RoleSpec{Name: name, Kind: kind}
}

// IsCustom reports whether a role is neither a default one nor a delivery log's.
func (r Role) IsCustom() bool {
	named := func(spec RoleSpec) bool { return spec.Name == r }
	return !slices.ContainsFunc(DefaultRoles, named) && !slices.ContainsFunc(LogRoles, named)
}

var roleName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,31}$`)

// IsWellFormed reports whether a name is safe in SQL, JSON, a CSV header and a placeholder.
func (r Role) IsWellFormed() bool { return roleName.MatchString(string(r)) }

// MaxCustomRoles bounds the width of a row and of rung 4's grouping.
const MaxCustomRoles = 16

// CellDimensions are those of rung 3, by which reports and the stored state place a finding.
var CellDimensions = DefaultRoles.OnRung(RungCells).Dimensions()

func (l RoleList) where(keep func(RoleSpec) bool) RoleList {
	return slices.DeleteFunc(slices.Clone(l), func(spec RoleSpec) bool { return !keep(spec) })
}

// Names lists the roles by name.
func (l RoleList) Names() Roles {
	names := make(Roles, len(l))
	for i, spec := range l {
		names[i] = spec.Name
	}
	return names
}

// OfKind lists the roles of some kinds.
func (l RoleList) OfKind(kinds ...RoleKind) Roles {
	return l.where(func(spec RoleSpec) bool { return slices.Contains(kinds, spec.Kind) }).Names()
}

// Custom returns the roles that the pair declares.
func (l RoleList) Custom() RoleList {
	return l.where(func(spec RoleSpec) bool { return spec.Name.IsCustom() })
}

// CustomMoney lists those of them that are money.
func (l RoleList) CustomMoney() Roles { return l.Custom().OfKind(MoneyRole) }

// Texts lists the roles that a Row holds as text.
func (l RoleList) Texts() Roles { return l.OfKind(StatusRole, DimensionRole, TextRole) }

// Dimensions lists the roles that the ladder groups by and that --only accepts, the version last.
func (l RoleList) Dimensions() Roles {
	return append(l.OfKind(DimensionRole), l.OfKind(VersionRole)...)
}

// OnRung returns the roles that a rung adds to a segment.
func (l RoleList) OnRung(rung Rung) RoleList {
	return l.where(func(spec RoleSpec) bool { return spec.Rung == rung })
}

// Droppable lists the dimensions that are marked so.
func (l RoleList) Droppable() Roles {
	return l.where(func(spec RoleSpec) bool { return spec.Droppable }).Names()
}

// RolesIn lists the keys of a map where the pair's list is not at hand, as for
// a stored report: the default roles in their order, then any others by name.
func RolesIn[V any](byRole map[Role]V) Roles {
	return slices.SortedFunc(maps.Keys(byRole), compareRoles)
}

// Sorted returns the roles in the order of RolesIn.
func (r Roles) Sorted() Roles { return slices.SortedFunc(slices.Values(r), compareRoles) }

func compareRoles(a, b Role) int {
	place := func(role Role) int {
		i := slices.IndexFunc(DefaultRoles, func(spec RoleSpec) bool { return spec.Name == role })
		if i < 0 {
			return len(DefaultRoles)
		}
		return i
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
}
