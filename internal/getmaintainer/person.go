package getmaintainer

import (
	"net/mail"
	"strings"

	"github.com/kxray/kxray/internal/clex"
)

// A person is a name and an address, or a list's address alone.
type person struct {
	name    string // as it is printed: in quotes if it needs them
	address string
}

// parsePerson reads "Name <address>" or a bare address, and ignores what follows.
// With no "@" in the text it gives the zero person.
func parsePerson(text string) person {
	open, end := strings.IndexByte(text, '<'), strings.LastIndexByte(text, '>')
	if open >= 0 && open+2 < end && strings.Contains(text[open+2:end], "@") {
		return person{displayName(text[:open]), strings.TrimSpace(text[open+1 : end])}
	}
	at := strings.LastIndexByte(text, '@')
	if at < 1 {
		return person{}
	}
	if n := strings.IndexAny(text[at:], " \t"); n >= 0 {
		text = text[:at+n]
	}
	return person{address: strings.TrimSpace(text)}
}

// parsePeople reads an M: or R: line, which may list several.
func parsePeople(text string) []person {
	if strings.Count(text, "@") > 1 {
		if list, err := mail.ParseAddressList(text); err == nil && len(list) > 1 {
			var people []person
			for _, a := range list {
				people = append(people, person{displayName(a.Name), a.Address})
			}
			return people
		}
	}
	return []person{parsePerson(text)}
}

func unquoted(name string) string { return strings.TrimSuffix(strings.TrimPrefix(name, `"`), `"`) }

// displayName quotes a name that has anything but ASCII letters, digits, spaces and hyphens.
func displayName(name string) string {
	name = unquoted(strings.TrimSpace(name))
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= 0x80 || r == '$' || !clex.IsWordByte(byte(r)) && r != ' ' && r != '-' }) {
		return strings.TrimSpace(name)
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(name, `\"`, `"`), `"`, `\"`) + `"`
}

func (p person) String() string {
	if p.name == "" {
		return p.address
	}
	return p.name + " <" + p.address + ">"
}

// A mailmap is .mailmap as the script reads it. Unlike git, it minds letter case.
// The keys are addresses, or a name and an address where a line gives both.
type mailmap struct{ names, addresses map[person]string }

func parseMailmap(text string) mailmap {
	m := mailmap{map[person]string{}, map[person]string{}}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		before, last, ok := cutLastAddress(line)
		if !ok {
			continue
		}
		end := strings.LastIndexByte(before, '>') + 1
		name, proper, twice := cutLastAddress(before[:end])
		old := person{displayName(before[end:]), last}
		switch {
		case !twice && old.name != "":
			m.names[person{address: last}] = old.name
		case twice && name != "":
			m.names[old], m.addresses[old] = displayName(name), proper
		case twice && old.name == "":
			m.addresses[old] = proper
		}
	}
	return m
}

// cutLastAddress splits text that ends in "<address>".
func cutLastAddress(text string) (before, address string, ok bool) {
	text, ok = strings.CutSuffix(strings.TrimSpace(text), ">")
	open := strings.LastIndexByte(text, '<')
	if !ok || open < 0 {
		return "", "", false
	}
	return text[:open], strings.TrimSpace(text[open+1:]), true
}

func (m mailmap) apply(p person) person {
	for _, key := range []person{p, {address: p.address}} {
		name, newName := m.names[key]
		address, newAddress := m.addresses[key]
		if newName {
			p.name = name
		}
		if newAddress {
			p.address = address
		}
		if newName || newAddress {
			break
		}
	}
	return p
}

// identities gives one spelling to all who share a name or an address: the first that it saw.
type identities struct {
	mailmap
	merge             bool
	byName, byAddress map[string]person
}

func (ids *identities) canonical(p person) person {
	p = ids.apply(p)
	if !ids.merge {
		return p
	}
	name, address := strings.ToLower(p.name), strings.ToLower(p.address)
	if first, ok := ids.byName[name]; ok && name != "" {
		p = first
	} else if first, ok := ids.byAddress[address]; ok {
		p = first
	} else {
		ids.byName[name], ids.byAddress[address] = p, p
	}
	return ids.apply(p)
}
