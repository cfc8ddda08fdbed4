package main

var pageStalls []stall
