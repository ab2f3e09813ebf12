package getmaintainer

import (
	"slices"
	"strings"
)

type recipient struct {
	person
	roles string
}

// A roster is the recipients so far. Whoever comes twice keeps the first place and role.
type roster struct {
	withNames, merge bool
	people, lists    []recipient
	taken            map[rosterKey]bool
}

type rosterKey struct{ kind, lower string }

// claim reports whether a name or an address is new, and takes it.
func (r *roster) claim(keys ...rosterKey) bool {
	if slices.ContainsFunc(keys, func(k rosterKey) bool { return r.taken[k] }) {
		return false
	}
	for _, k := range keys {
		r.taken[k] = k.lower != ""
	}
	return true
}

// shown is a person as --n or --non wants them.
func (r *roster) shown(p person) person {
	if !r.withNames {
		p.name = ""
	}
	return p
}

func (r *roster) addPerson(p person, role string) {
	if p.address != "" && (!r.merge || r.claim(rosterKey{"name", strings.ToLower(p.name)}, rosterKey{"address", strings.ToLower(p.address)})) {
		r.people = append(r.people, recipient{r.shown(p), role})
	}
}

func (r *roster) addList(address, role string) {
	if r.claim(rosterKey{"list", strings.ToLower(address)}) {
		r.lists = append(r.lists, recipient{parsePerson(address), role})
	}
}

// credit adds a person if they are new, and gives them one more role. As in the
// script, all who have no name count as one person here.
func (r *roster) credit(p person, role string) {
	r.addPerson(p, "")
	for i := range r.people {
		had := &r.people[i]
		same := had.person == r.shown(p)
		if r.merge {
			same = had.name == p.name || had.address == p.address
		}
		if same && !strings.Contains(had.roles, role) {
			had.roles = strings.TrimPrefix(had.roles+","+role, ",")
		}
	}
}

// lines spells each recipient once.
func lines(recipients []recipient, withRoles bool) []string {
	var out []string
	seen := map[person]bool{}
	for _, r := range recipients {
		if seen[r.person] {
			continue
		}
		seen[r.person] = true
		if withRoles {
			out = append(out, r.String()+" ("+r.roles+")")
		} else {
			out = append(out, r.String())
		}
	}
	return out
}
