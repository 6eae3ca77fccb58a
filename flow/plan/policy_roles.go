package plan

import "slices"

// Panel names the roles that review, unless others are asked for: the Reviewers, or else the role called reviewer, or else the only role.
func (p Policy) Panel() []string {
	switch reviewer := p.Role("reviewer"); {
	case len(p.Reviewers) > 0:
		return p.Reviewers
	case reviewer != nil:
		return []string{reviewer.Name}
	case len(p.Roles) == 1:
		return []string{p.Roles[0].Name}
	}
	return nil
}

// Implementer returns the role that does the steps that name none: the one called implementer, worker or builder,
// or else the only one with no other job. It is nil if there is no such role.
func (p Policy) Implementer() *RoleConfig {
	for _, name := range []string{"implementer", "worker", "builder"} {
		if role := p.Role(name); role != nil {
			return role
		}
	}
	free := slices.DeleteFunc(slices.Clone(p.Roles), func(r RoleConfig) bool {
		return slices.Contains(p.Panel(), r.Name) || r.Name == p.Run.Planner || r.Name == p.Run.Judge
	})
	if len(free) > 1 {
		free = slices.DeleteFunc(free, func(r RoleConfig) bool {
			return slices.ContainsFunc(p.Roles, func(first RoleConfig) bool { return first.Fallback == r.Name })
		})
	}
	if len(free) != 1 {
		return nil
	}
	return p.Role(free[0].Name)
}
