package role

import (
	"slices"

	"github.com/flow/flow/flow/plan"
)

// WithFallbacks returns these roles, and then each that one of them falls back on, directly or not.
func WithFallbacks(policy plan.Policy, roles ...plan.RoleConfig) []plan.RoleConfig {
	roles = slices.Clone(roles)
	for i := 0; i < len(roles); i++ {
		if next := policy.Role(roles[i].Fallback); next != nil && !Among(roles, next.Name) {
			roles = append(roles, *next)
		}
	}
	return roles
}

// Among reports whether one of the roles has this name.
func Among(roles []plan.RoleConfig, name string) bool {
	return plan.Policy{Roles: roles}.Role(name) != nil
}
