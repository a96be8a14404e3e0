package registry

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/registry/access"
	"github.com/ingeotec/acervo/registry/web"
)

const maxSignInForm = 16 << 10

// localAddress matches a path on this site, and nothing that a browser would take for another's.
var localAddress = regexp.MustCompile(`^/(\w[!-\[\]-~]*)?$`)

// nextAddress returns where a visitor is to go on to after signing in.
func nextAddress(r *http.Request) string {
	if next := r.FormValue("next"); localAddress.MatchString(next) {
		return next
	}
	return "/"
}

func signInPage(c *gin.Context) (web.Page, error) {
	return web.SignIn{Next: nextAddress(c.Request)}, nil
}

func (d *daemon) signIn(c *gin.Context) error {
	if err := refuseOtherSites(c.Request); err != nil {
		return err
	}
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxSignInForm)
	token, next := strings.TrimSpace(c.Request.PostFormValue("token")), nextAddress(c.Request)
	session, err := d.catalog.SignIn(c.Request.Context(), token)
	if errors.Is(err, fault.Unauthorized) {
		rendered, err := d.render(c, web.SignIn{Next: next, Refused: true})
		if err == nil {
			sendPage(c, http.StatusForbidden, rendered)
		}
		return err
	}
	if err != nil {
		return err
	}
	d.setSession(c, session, int(access.SessionLife.Seconds()))
	c.Redirect(http.StatusSeeOther, next)
	return nil
}

func (d *daemon) signOut(c *gin.Context) error {
	if err := refuseOtherSites(c.Request); err != nil {
		return err
	}
	if err := d.catalog.SignOut(c.Request.Context()); err != nil {
		return err
	}
	d.setSession(c, "", -1)
	c.Redirect(http.StatusSeeOther, "/")
	return nil
}

func refuseOtherSites(r *http.Request) error {
	if new(http.CrossOriginProtection).Check(r) != nil {
		return fault.Forbidden.Errorf("this form was sent from another site")
	}
	return nil
}

func (d *daemon) setSession(c *gin.Context, secret string, seconds int) {
	c.Header("Cache-Control", "no-store")
	http.SetCookie(c.Writer, &http.Cookie{
		Name: access.SessionCookie, Value: secret, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(c.GetHeader("Origin"), "https://") || strings.HasPrefix(d.settings.PublicURL, "https://"),
	})
}
