package postgres_test

import (
	"testing"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestASearchIgnoresCaseAndAccentsInAnyLocale(t *testing.T) {
	t.Parallel()

	for _, address := range []string{postgrestest.EmptyURL(t), postgrestest.CLocaleURL(t)} {
		conn := postgrestest.Connect(t, address)

		_, err := conn.Exec(t.Context(), "CREATE TABLE people AS SELECT '' AS name")
		require.NoError(t, err)

		finds := func(search, name string) bool {
			_, err := conn.Exec(t.Context(), "UPDATE people SET name = $1", name)
			require.NoError(t, err)

			selector := entsql.Dialect("postgres").Select("name").From(entsql.Table("people"))
			postgres.ContainsText("name", search)(selector)

			query, arguments := selector.Query()
			found, err := conn.Exec(t.Context(), query, arguments...)
			require.NoError(t, err, search)

			return found.RowsAffected() == 1
		}

		for search, name := range map[string]string{
			"isik": "Ayşe Işık", "cagla": "Çağla", "IŞIK": "ışık", "işık": "ISIK", "İLKER": "ilker", "gul oz": "GÜL ÖZTÜRK", "kazim": "Kâzım",
			"иван": "ИВАН", "ΝΙΚΟΣ": "Νίκος", "lukasz": "Łukasz", "nguyen": "Nguyễn", "王": "王伟", "100%": "Ali 100%",
			`***=(?i)[a-z]\d{2}^$|+.`: `x***=(?i)[a-z]\d{2}^$|+.x`,
		} {
			require.True(t, finds(search, name), search)
			require.True(t, finds(norm.NFD.String(search), name), search)
			require.True(t, finds(search, norm.NFD.String(name)), search)
		}

		for search, name := range map[string]string{"isik": "Aşık", "a.i": "ali", "%": "ali", "_": "ali", `\w`: "ali", "ali|x": "ali"} {
			require.False(t, finds(search, name), search)
		}
	}
}
