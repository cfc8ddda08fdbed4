// Package frame is the layout around every page.
//
// A page for somebody who is signed in implements [Page]. It is given a [Frame], which says who is looking, and wraps
// its content in [Frame.Page], [Frame.ProjectPage] or [Frame.PromptPage]. Pages without a sidebar, such as the sign-in
// form, use [Standalone]. The error and confirmation pages are here too, since every area uses them.
package frame
