"""Readers"""
