package main

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
)

// defaultData is the data folder in the user's home. Where HOME is not the account's own home, a data folder that is
// only in the latter still opens.
func defaultData() string {
	const name = "tercet-data"
	var homes []string
	if home, err := os.UserHomeDir(); err == nil {
		homes = append(homes, home)
	}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	for _, home := range homes {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			return filepath.Join(home, name)
		}
	}
	return filepath.Join(cmp.Or(homes...), name)
}
