"""Widgets that pages share. The only Streamlit imports in core/."""
